package snowflake

import (
	"slices"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan/option"
	"copyinto/planner/query"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// settings reads a statement's options, with each variable replaced by its value.
func (p *planning) settings(options []*grammar.Option) []option.Setting {
	return p.substitute(option.FromSyntax(p.Scope.Source, options))
}

func (p *planning) substitute(settings []option.Setting) []option.Setting {
	kept := settings[:0]
	for _, s := range settings {
		s.Value.Items = p.substitute(s.Value.Items)
		if variable, ok := s.Value.Expr.(*grammar.Variable); ok {
			if p.offline {
				continue
			}
			s.Value = p.valueOf(variable)
		}
		kept = append(kept, s)
	}
	return kept
}

func (p *planning) valueOf(variable *grammar.Variable) option.Value {
	datum, err := query.Constant(p.Scope, variable)
	p.fail(err)
	if err != nil || datum.Value.IsNull() {
		return option.Literal("NULL")
	}
	v := option.Literal(string(convert.ISO(datum.Type, p.Scope.Settings)(nil, datum.Value)))
	if datum.Type.Kind == value.Text {
		v = text(datum.Value.Text())
	}
	v.Span = variable.Span()
	return v
}

func text(content string) option.Value {
	return option.Value{Form: option.String, Text: content, Written: grammar.Quote(dialect.Snowflake, content)}
}

// stored reads options that the catalog keeps as text. They point at no place in the running statement.
func (p *planning) stored(written string) []option.Setting {
	if written == "" {
		return nil
	}
	options, err := grammar.ParseOptions(dialect.Snowflake, written)
	p.fail(err)
	return unplaced(option.FromSyntax(&diag.Source{Text: written}, options))
}

func unplaced(settings []option.Setting) []option.Setting {
	for i := range settings {
		s := &settings[i]
		s.Span, s.Value.Span, s.Value.Items = diag.Span{}, diag.Span{}, unplaced(s.Value.Items)
	}
	return settings
}

// without returns the settings of other names.
func without(settings []option.Setting, names ...string) []option.Setting {
	isNamed := func(s option.Setting) bool { return slices.Contains(names, s.Name) }
	return slices.DeleteFunc(slices.Clone(settings), isNamed)
}
