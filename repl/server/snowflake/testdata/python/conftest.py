"""These tests try the server with Snowflake's Python connector. They are run by `copyinto serve --`."""
import os

# The connector probes the clouds' metadata addresses unless it is told not to.
assert os.environ.get("SNOWFLAKE_DISABLE_PLATFORM_DETECTION") == "true", "run this through copyinto serve"

import pytest
import snowflake.connector


@pytest.fixture
def connect(request):
    """Opens connections to a schema of the test's own."""
    opened = []

    def connect(**settings):
        settings = {"database": "py", "schema": f'"{request.node.name}"', **settings}
        opened.append(snowflake.connector.connect(connection_name="default", **settings))
        return opened[-1]

    yield connect
    for connection in opened:
        connection.close()


@pytest.fixture
def cursor(connect):
    return connect().cursor()
