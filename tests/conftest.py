import gc
import os

import duckdb
import pytest
from dbt_common.tests import enable_test_caching

from tests.file_servers import s3_server, sftp_server
from tests.lake import Lake
from tests.projects import Project

os.environ.update(NO_GCE_CHECK="true", DAGSTER_DISABLE_TELEMETRY="1", DO_NOT_TRACK="1")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
for name in [name for name in os.environ if name.startswith(("PII_ASSETS_", "DAGSTER_HOME"))]:
    if not name.startswith("PII_ASSETS_TEST_"):
        del os.environ[name]

enable_test_caching()  # or dbt would read the same macros anew for each project
gc.set_threshold(100_000, 50, 100)  # as the command line does, but within the suite's memory


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that no worker is left alone with one at the end."""
    slow = ("test_unattended.py", "test_deployment.py", "test_scenario.py", "test_sequences.py")
    items.sort(key=lambda item: item.path.name not in slow)


@pytest.fixture
def lake(tmp_path):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        yield Lake(db, tmp_path)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my project")


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    """One project for a file's tests, since each start of dbt costs seconds."""
    return Project(tmp_path_factory.mktemp("shared") / "my project")


@pytest.fixture(scope="module")
def s3():
    with s3_server() as client:
        client.create_bucket(Bucket="files")
        yield client


@pytest.fixture(scope="module")
def sftp(tmp_path_factory):
    with sftp_server(tmp_path_factory.mktemp("server")) as server:
        yield server
