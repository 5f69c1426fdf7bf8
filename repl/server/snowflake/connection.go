package snowflake

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"

	"copyinto/planner/value/variant"
	"copyinto/repl/server"
)

// anyName is offered as the account and the user, since drivers insist on both.
const anyName = "copyinto"

// quietDrivers are the variables that keep Snowflake's drivers, and the tools on them, from reaching any other host.
// Without the first, each driver probes the clouds' metadata addresses as it starts.
var quietDrivers = map[string]string{
	"SNOWFLAKE_DISABLE_PLATFORM_DETECTION":     "true",
	"SNOWFLAKE_DISABLE_MINICORE":               "true",
	"SF_DISABLE_MINICORE":                      "true",
	"SF_DISABLE_OCSP_CHECKS":                   "true",
	"SF_OCSP_RESPONSE_CACHE_SERVER_ENABLED":    "false",
	"SNOWFLAKE_CLI_IGNORE_NEW_VERSION_WARNING": "true",
}

const connectionsFile = `[default]
account = "%[1]s"
user = "%[1]s"
password = %[2]s
host = %[3]s
port = %[4]d
protocol = "%[5]s"
disable_ocsp_checks = true
`

func (p *protocol) Connection() server.Connection { return p.connection }

// describeConnection writes connections.toml, and names it among the variables.
func (p *protocol) describeConnection() error {
	host, port, password := p.endpoint.Host, p.endpoint.Port, p.server.Password
	home, url := filepath.Join(p.server.Folder(), "snowflake"), p.scheme()+"://"+p.endpoint.Address()
	details := map[string]string{"protocol": p.scheme(), "url": url, "home": home}
	variables := map[string]string{
		"SNOWFLAKE_HOME": home, "SNOWFLAKE_DEFAULT_CONNECTION_NAME": "default", "COPYINTO_SNOWFLAKE_URL": url,
		"SNOWFLAKE_HOST": host, "SNOWFLAKE_PORT": strconv.Itoa(port), "SNOWFLAKE_PROTOCOL": p.scheme(),
		"SNOWFLAKE_ACCOUNT": anyName, "SNOWFLAKE_USER": anyName, "SNOWFLAKE_PASSWORD": password,
	}
	maps.Copy(variables, quietDrivers)
	if p.certificate != nil {
		details["certificate"], variables["COPYINTO_CERTIFICATE"] = p.certificate.File, p.certificate.File
	}
	// A string of JSON's is one of TOML's.
	text := fmt.Sprintf(connectionsFile, anyName, variant.Quote(password), variant.Quote(host), port, p.scheme())
	const overriding = "SNOWFLAKE_CONNECTIONS" // Python prefers it to the file, and it may name a real account
	if _, isSet := os.LookupEnv(overriding); isSet {
		variables[overriding] = text
	}
	p.connection = server.Connection{Details: details, Variables: variables}
	if err := os.Mkdir(home, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(home, "connections.toml"), []byte(text), 0o600)
}
