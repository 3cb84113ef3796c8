"""The database: models, migrations and bulk writes."""
