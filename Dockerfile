FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/fleet && /opt/fleet/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.13-slim
COPY --from=build /opt/fleet /opt/fleet
RUN useradd --uid 10001 --create-home fleet && install -d -o fleet -m 700 /data
USER fleet
ENV PATH=/opt/fleet/bin:$PATH FLEET_DATA_DIR=/data
EXPOSE 8000
CMD ["fleet", "up", "--host", "0.0.0.0"]
