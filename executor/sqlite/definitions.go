package sqlite

import (
	"encoding/json"
	"sync/atomic"

	"copyinto/planner/catalog"
)

// definition is a decoded row of the stored catalog: a table, or else an object.
type definition struct {
	table  *catalog.Table
	object *catalog.Object
}

// definitions are by their stored text.
type definitions map[string]definition

// definitionCache has the definitions that were read last. Every commit makes every other connection read the catalog
// again, and nearly all of it is as it was. An entry never changes, so connections can share it.
type definitionCache struct{ latest atomic.Pointer[definitions] }

func (c *definitionCache) decode(kind catalog.Kind, text string) (definition, error) {
	if known := c.latest.Load(); known != nil {
		if d, ok := (*known)[text]; ok {
			return d, nil
		}
	}
	if kind == catalog.TableKind {
		t := &catalog.Table{}
		return definition{table: t}, json.Unmarshal([]byte(text), t)
	}
	o := &catalog.Object{}
	return definition{object: o}, json.Unmarshal([]byte(text), o)
}
