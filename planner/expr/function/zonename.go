package function

import (
	"strings"
	"time"

	"copyinto/grammar/diag"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/datetime"
)

var errWindowsZone = &diag.Kind{
	Text: "unknown time zone {1}",
	TSQL: diag.Server(9820, 1, diag.ReachStatement,
		"The time zone parameter '{1}' provided to AT TIME ZONE clause is invalid."),
}

// zoneNamed takes the names that the vendor does: Windows' in T-SQL, and IANA's in Snowflake.
func (c *call) zoneNamed(name string) (*time.Location, error) {
	if !c.isTSQL() {
		return convert.LoadZone(name)
	}
	if zone, ok := datetime.WindowsZone(name); ok {
		return zone, nil
	}
	name = strings.Clone(name)
	// Windows still accepts these two, under rules that no IANA zone has.
	if strings.EqualFold(name, "Kamchatka Standard Time") || strings.EqualFold(name, "Mid-Atlantic Standard Time") {
		return nil, diag.NotSupported.New("the retired time zone " + name)
	}
	return nil, errWindowsZone.New(name).WithHint(suggestWindowsZone(name))
}

func suggestWindowsZone(name string) string {
	var known []string
	for windows, iana := range datetime.WindowsZones() {
		if iana == name {
			return "SQL Server takes Windows' names: use '" + windows + "'"
		}
		known = append(known, windows)
	}
	if hint := diag.DidYouMean(name, known); hint != "" {
		return hint
	}
	return "sys.time_zone_info lists the names"
}
