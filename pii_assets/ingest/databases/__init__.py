"""Read an application's database. Only `connecting` and what it uses load SQLAlchemy."""
