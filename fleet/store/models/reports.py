from django.db import models


class Price(models.Model):
    machine_type = models.TextField(primary_key=True)
    per_hour = models.FloatField()
