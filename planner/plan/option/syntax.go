package option

import (
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
)

var formsBySyntax = map[grammar.ValueKind]Form{
	grammar.StringValue: String, grammar.NumberValue: Number, grammar.WordValue: Word,
	grammar.ListValue: List, grammar.ExprValue: Expression,
}

// FromSyntax reads parsed options, whose spans point into source.
func FromSyntax(source *diag.Source, options []*grammar.Option) []Setting {
	settings := make([]Setting, len(options))
	for i, o := range options {
		settings[i] = Setting{Name: o.Name, Span: o.Key.Span()}
		if v := o.Value; v != nil {
			settings[i].Value = Value{
				Form: formsBySyntax[v.Kind], Text: v.Text, Written: grammar.Text(source, v),
				Items: FromSyntax(source, v.Items), Expr: v.Expr, Span: v.Span(),
			}
		} else if o.Key.Quoted {
			settings[i].Value = Value{Form: Word, Text: o.Key.Text, Written: grammar.Text(source, o), Span: o.Span()}
		}
		if settings[i].Span.IsZero() {
			settings[i].Span = o.Span()
		}
	}
	return settings
}

// Write spells settings as a statement would, so that the catalog can keep them as text.
func Write(settings []Setting) string {
	written := make([]string, len(settings))
	for i, s := range settings {
		written[i] = s.Name + " = " + s.Value.Written
	}
	return strings.Join(written, " ")
}
