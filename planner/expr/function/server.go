package function

import (
	"strings"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// serverProperties leaves out paths, since a script would act on an invented one.
var serverProperties = map[string]string{
	"SERVERNAME": "copyinto", "MACHINENAME": "copyinto", "EDITION": "copyinto", "PRODUCTLEVEL": "RTM",
	"ISCLUSTERED": "0", "ISHADRENABLED": "0", "ISFULLTEXTINSTALLED": "0", "ISSINGLEUSER": "0", "LCID": "1033",
	"RESOURCELASTUPDATEDATETIME": "2022-10-08 00:00:00",
}

// product is the server whose rules a dialect follows.
type product struct{ name, version, engineEdition string }

var products = dialect.Table[product]{
	dialect.SQLServer: {"Microsoft SQL Server 2022", "16.0.1000.6", "3"},
	dialect.Fabric:    {"Microsoft Azure SQL Data Warehouse", "12.0.2000.8", "11"},
	dialect.Synapse:   {"Microsoft Azure SQL Data Warehouse", "10.0.15225.0", "6"},
}

// ProductVersion is the four dotted numbers of the server that a T-SQL dialect follows.
func ProductVersion(d dialect.Dialect) string { return products[d].version }

// ProductBanner is @@VERSION. Drivers read the maker and the version out of it.
func ProductBanner(d dialect.Dialect) string {
	p := products[d]
	return p.name + " - " + p.version + ", as imitated by copyinto in the " + d.String() + " dialect"
}

func serverProperty(d dialect.Dialect, name string) (answer string, known bool) {
	version := strings.Split(products[d].version, ".")
	switch name {
	case "PRODUCTVERSION", "RESOURCEVERSION":
		return products[d].version, true
	case "PRODUCTMAJORVERSION":
		return version[0], true
	case "PRODUCTMINORVERSION":
		return version[1], true
	case "PRODUCTBUILD":
		return version[2], true
	case "ENGINEEDITION":
		return products[d].engineEdition, true
	case "COLLATION":
		return types.CollationName(types.Of(d).Text), true
	}
	answer, known = serverProperties[name]
	return answer, known
}

func bindServerProperty(c *call) (*Bound, error) {
	return c.bound("t", types.NVarchar(c.dialect, 128), func(args []value.Value) (value.Value, error) {
		if answer, known := serverProperty(c.dialect, strings.ToUpper(args[0].Text())); known {
			return textOf(answer)
		}
		return value.Null, diag.NotSupported.New("the property " + args[0].Text() + " of " + c.name)
	}), nil
}
