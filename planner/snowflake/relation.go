package snowflake

import (
	"copyinto/grammar"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/plan/option"
)

var queryOptions = option.Table[plan.Input]{
	Owner:  "a query of staged files",
	Errors: copyErrors,
	Entries: []option.Entry[plan.Input]{
		{Name: "FILE_FORMAT", Takes: option.Name, Doc: "A named format. Without it the stage's applies"},
		patternOption(func(in *plan.Input) *string { return &in.Pattern }),
	},
}

// Relation plans staged files in a query's FROM clause.
func (pl Planner) Relation(files *grammar.StagedFiles) (*plan.Relation, error) {
	p := &planning{Planner: pl}
	return p.relation(files), p.err()
}

func (p *planning) relation(files *grammar.StagedFiles) *plan.Relation {
	from := p.place(files.Location)
	var input plan.Input
	options := apply(p, &queryOptions, &input, p.settings(files.Options.All()))
	format := p.chooseFormat(options, from.defaults)
	if format.Delimited.Header {
		p.fail(errHeaderUnused.New().At(files.Span()).WithHint("query through a format with SKIP_HEADER = 1"))
	}
	load := p.reading(plan.StageQuery, from, format)
	load.Input.Pattern = input.Pattern
	extra := func(name string) (plan.Field, bool) { return stagedField(format.Type, name) }
	if format.Type != plan.Delimited {
		record, _ := extra("$1")
		load.Fields = []plan.Field{record}
		load.Columns = []plan.Column{{Name: "$1", Type: record.Type, Value: &expr.Slot{T: record.Type}}}
	}
	return &plan.Relation{Load: load, Extra: extra}
}

// queryOptions checks the options after the stage in a COPY's SELECT, and returns the sound ones.
func (p *planning) queryOptions(files *grammar.StagedFiles) []option.Setting {
	settings := p.settings(files.Options.All())
	if apply(p, &queryOptions, &plan.Input{}, settings).Err() != nil {
		return nil
	}
	return settings
}
