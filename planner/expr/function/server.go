package function

import (
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// serverProperties leaves out versions and paths, since a script would act on an invented one.
var serverProperties = map[string]string{
	"SERVERNAME": "copyinto", "MACHINENAME": "copyinto", "EDITION": "copyinto", "PRODUCTLEVEL": "RTM",
	"ISCLUSTERED": "0", "ISHADRENABLED": "0", "ISFULLTEXTINSTALLED": "0", "ISSINGLEUSER": "0",
}

func bindServerProperty(c *call) (*Bound, error) {
	return c.bound("t", types.NVarchar(c.dialect, 128), func(args []value.Value) (value.Value, error) {
		if answer, ok := serverProperties[strings.ToUpper(args[0].Text())]; ok {
			return textOf(answer)
		}
		return value.Null, diag.NotSupported.New("the property " + args[0].Text() + " of " + c.name)
	}), nil
}
