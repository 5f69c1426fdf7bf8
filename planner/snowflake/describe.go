package snowflake

import (
	"copyinto/planner/catalog"
	"copyinto/planner/plan/option"
)

// Description is a stage or a file format with every default filled in.
type Description struct {
	Definition
	FormatName string
	Format     []Property
	Copy       []Property
}

// Property is an option as DESCRIBE shows it.
type Property struct {
	Name string
	// Value and Default are decoded: a list has an entry for each item.
	Value, Default option.Value
}

// Describe spells out a stage or a file format.
func (pl Planner) Describe(object *catalog.Object) (Description, error) {
	p := &planning{Planner: pl}
	d := Description{Definition: Definition{Format: object.SQL}}
	if object.Kind == catalog.Stage {
		d.Definition = p.definition(object.Details)
	}
	settings := p.stored(d.Definition.Format)
	if named, ok := option.Find(settings, "FORMAT_NAME"); ok {
		d.FormatName = named.Value.Text
	} else if table := formatOptions[p.format(settings).Type]; table != nil {
		d.Format = properties(p, table, settings)
	} else {
		for _, s := range settings {
			d.Format = append(d.Format, Property{Name: s.Name, Value: s.Value})
		}
	}
	if object.Kind == catalog.Stage {
		d.Copy = properties(p, &inheritedOptions, p.stored(d.Definition.Copy))
	}
	return d, p.err()
}

func properties[T any](p *planning, table *option.Table[T], settings []option.Setting) []Property {
	options := apply(p, table, new(T), settings)
	var list []Property
	for _, entry := range table.Entries {
		property := Property{Name: entry.Name}
		if entry.Default != "" {
			property.Default, _ = entry.Takes.Read(option.Literal(entry.Default))
		} else if entry.Otherwise != "" {
			property.Default = p.stored(entry.Name + " = " + entry.Otherwise)[0].Value
		}
		property.Value = property.Default
		if given, ok := options.Given(entry.Name); ok {
			property.Value = given.Value
		}
		list = append(list, property)
	}
	return list
}
