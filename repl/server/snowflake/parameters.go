package snowflake

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"copyinto/repl/server"
)

type parameter struct {
	Name string `json:"name"`
	// Value is a string, a number or a boolean.
	Value any `json:"value"`
}

// driverParameters are sent at login.
func (c *client) driverParameters() []parameter {
	return []parameter{
		// This kind goes only to the server, which learns from it that Python's driver is closing.
		{"CLIENT_TELEMETRY_ENABLED", c.isPython()},
		{"CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED", false},
		// No array is then large enough to be sent through a stage.
		{"CLIENT_STAGE_ARRAY_BINDING_THRESHOLD", math.MaxInt32},
	}
}

// outputFormats are the defaults. Node's driver fails on a result that comes without them.
var outputFormats = [][2]string{
	{"DATE_OUTPUT_FORMAT", "YYYY-MM-DD"},
	{"TIME_OUTPUT_FORMAT", "HH24:MI:SS"},
	{"TIMESTAMP_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM"},
	{"TIMESTAMP_NTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3"},
	{"TIMESTAMP_LTZ_OUTPUT_FORMAT", ""},
	{"TIMESTAMP_TZ_OUTPUT_FORMAT", ""},
	{"BINARY_OUTPUT_FORMAT", "HEX"},
}

// parametersOf lists those by which a driver reads a result.
func parametersOf(engine *server.Session) []parameter {
	set := engine.Scope.Parameters
	list := make([]parameter, 0, len(outputFormats)+3)
	list = append(list,
		parameter{"TIMEZONE", engine.Scope.Settings.Location().String()},
		parameter{"AUTOCOMMIT", !engine.DB.ManualCommit},
		parameter{"JS_TREAT_INTEGER_AS_BIGINT", strings.EqualFold(set["JS_TREAT_INTEGER_AS_BIGINT"], "TRUE")},
	)
	for _, format := range outputFormats {
		list = append(list, parameter{format[0], cmp.Or(set[format[0]], format[1])})
	}
	return list
}

// withParameters sets a request's own parameters for the length of work.
func withParameters(engine *server.Session, own map[string]scalar, work func() error) (err error) {
	for name, setting := range own {
		name = strings.ToUpper(name)
		if name == "AUTOCOMMIT" || !setting.given { // to set it is to commit
			continue
		}
		before := engine.Scope.Parameters[name]
		if err := engine.Interpreter.SetParameter(name, setting.text); err != nil {
			return err
		}
		defer func() {
			if engine.Scope.Parameters[name] == setting.text { // else the statement itself has set it
				err = errors.Join(err, engine.Interpreter.SetParameter(name, before))
			}
		}()
	}
	return work()
}

// readsArrow reports whether a query's rows go to a client in Arrow. Python's needs that for its data frames, and
// Go's misreads times before 1970 in JSON. Node's cannot read it.
func (c *client) readsArrow(engine *server.Session) bool {
	var chosen string
	switch set := engine.Scope.Parameters; {
	case c.isPython():
		chosen = cmp.Or(set["PYTHON_CONNECTOR_QUERY_RESULT_FORMAT"], set["QUERY_RESULT_FORMAT"])
	case c.driver == goDriver:
		chosen = cmp.Or(set["GO_QUERY_RESULT_FORMAT"], set["QUERY_RESULT_FORMAT"])
	default:
		return false
	}
	return !strings.EqualFold(chosen, "JSON")
}

// The names that drivers give themselves.
const (
	goDriver   = "Go"
	nodeDriver = "JavaScript"
)

// defaultFormats are the least that a result can come with.
func defaultFormats() (list []parameter) {
	for _, format := range outputFormats {
		list = append(list, parameter{format[0], format[1]})
	}
	return list
}

// isPython includes the libraries that give the connector a name of their own.
func (c *client) isPython() bool {
	return strings.HasPrefix(c.driver, "Python") || c.driver == "SnowflakeSQLAlchemy"
}
