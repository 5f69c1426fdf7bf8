package plan

import "strings"

// The places that are not a field's.
const (
	NoPlace = -1
	// AmbiguousPlace is that of a name which the header has twice.
	AmbiguousPlace = -2
)

// Places gives the place of each of the load's fields, from 0, in the records of a delimited file.
// header is nil when it has none. A name that matches exactly wins over looser matches.
func (p *Load) Places(header []string) []int {
	places := make([]int, len(p.Fields))
	indexes := map[matching]map[string]int{}
	for i := range p.Fields {
		f := &p.Fields[i]
		places[i] = NoPlace
		switch {
		case f.Metadata != NoMetadata:
		case f.Name == "" || header == nil:
			places[i] = f.Position - 1
		default:
			for _, way := range []matching{{f.IgnoreCase, f.IgnoreSpaces}, {}} {
				if indexes[way] == nil {
					indexes[way] = way.index(header)
				}
				if place, found := indexes[way][way.normal(f.Name)]; found {
					places[i] = place
				}
			}
		}
	}
	return places
}

// matching is a way of comparing names.
type matching struct{ ignoreCase, ignoreSpaces bool }

func (m matching) normal(name string) string {
	if m.ignoreCase {
		name = strings.ToUpper(name)
	}
	if m.ignoreSpaces {
		name = strings.TrimSpace(name)
	}
	return name
}

func (m matching) index(header []string) map[string]int {
	places := make(map[string]int, len(header))
	for place, name := range header {
		name = m.normal(name)
		if _, taken := places[name]; taken {
			place = AmbiguousPlace
		}
		places[name] = place
	}
	return places
}
