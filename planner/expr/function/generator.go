package function

import (
	"strings"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// Generator is a table function whose rows depend only on its arguments.
type Generator struct {
	// Params are in positional order. Only the first is required.
	Params  []rows.Column
	Columns []rows.Column
	// Run takes one argument for each parameter, cast to its type, and NULL for one left out.
	// It reuses the row that it emits, whose texts alias the arguments.
	Run func(args []value.Value, emit func(row []value.Value) error) error
}

// generators are bound by a dialect's types and the number of arguments. OpenJSON also needs its WITH clause.
var generators = []struct {
	name string
	in   dialects
	bind func(t *types.Set, args int) *Generator
}{
	{"FLATTEN", snowflake, func(t *types.Set, _ int) *Generator { return flatten(t) }},
	{"SPLIT_TO_TABLE", snowflake, func(t *types.Set, _ int) *Generator { return splitToTable(t, strings.Split) }},
	{"STRTOK_SPLIT_TO_TABLE", snowflake, func(t *types.Set, _ int) *Generator { return splitToTable(t, tokens) }},
	{"STRING_SPLIT", tsql, stringSplit},
	{"GENERATE_SERIES", tsql, func(t *types.Set, _ int) *Generator { return series(t.BigInt) }},
}

// BindGenerator resolves a table function by its upper-case name, or returns nil.
func BindGenerator(d dialect.Dialect, name string, args int) *Generator {
	for _, g := range generators {
		if g.name == name && g.in&(1<<d) != 0 {
			return g.bind(types.Of(d), args)
		}
	}
	return nil
}

var errSeparator = &diag.Kind{
	Text: "STRING_SPLIT needs a separator of one character",
	TSQL: diag.Server(214, 11, diag.ReachStatement,
		"Procedure expects parameter 'separator' of type 'nchar(1)/nvarchar(1)'."),
}

func stringSplit(t *types.Set, args int) *Generator {
	width := 1
	if args > 2 {
		width = 2
	}
	return &Generator{
		Params: []rows.Column{
			{Name: "string", Type: t.Text},
			{Name: "separator", Type: t.Text},
			{Name: "enable_ordinal", Type: t.Int},
		},
		Columns: []rows.Column{{Name: "value", Type: t.Text}, {Name: "ordinal", Type: t.BigInt}}[:width],
		Run: func(args []value.Value, emit func([]value.Value) error) error {
			if len([]rune(args[1].Text())) != 1 {
				return errSeparator.New()
			}
			parts := strings.Split(args[0].Text(), args[1].Text())
			return emitParts(args[0], parts, func(part, number value.Value) error {
				return emit([]value.Value{part, number}[:width])
			})
		},
	}
}

func splitToTable(t *types.Set, split func(text, separator string) []string) *Generator {
	var sequence int64
	return &Generator{
		Params: []rows.Column{{Name: "STRING", Type: t.Text}, {Name: "DELIMITER", Type: t.Text}},
		Columns: []rows.Column{
			{Name: "SEQ", Type: t.Count},
			{Name: "INDEX", Type: t.Count},
			{Name: "VALUE", Type: t.Text},
		},
		Run: func(args []value.Value, emit func([]value.Value) error) error {
			sequence++
			parts := []string{args[0].Text()}
			switch {
			case args[1].IsNull():
				parts = tokens(args[0].Text(), " ")
			case args[1].Text() != "":
				parts = split(args[0].Text(), args[1].Text())
			}
			return emitParts(args[0], parts, func(part, number value.Value) error {
				return emit([]value.Value{value.OfInt(sequence), number, part})
			})
		},
	}
}

func tokens(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

func emitParts(whole value.Value, parts []string, emit func(part, number value.Value) error) error {
	for i := 0; i < len(parts) && !whole.IsNull(); i++ {
		if err := emit(value.OfText(parts[i]), value.OfInt(int64(i+1))); err != nil {
			return err
		}
	}
	return nil
}

// longestSeries bounds GENERATE_SERIES, whose rows are held in memory.
const longestSeries = 20_000_000

var errNoStep = &diag.Kind{Text: "GENERATE_SERIES needs a step that is not 0"}

func series(t value.Type) *Generator {
	return &Generator{
		Params:  []rows.Column{{Name: "start", Type: t}, {Name: "stop", Type: t}, {Name: "step", Type: t}},
		Columns: []rows.Column{{Name: "value", Type: t}},
		Run: func(args []value.Value, emit func([]value.Value) error) error {
			start, stop, step := args[0].Int(), args[1].Int(), args[2].Int()
			if args[2].IsNull() {
				step = 1 - 2*value.OfBool(stop < start).Int()
			}
			switch steps := (float64(stop) - float64(start)) / float64(step); {
			case step == 0:
				return errNoStep.New()
			case args[0].IsNull(), args[1].IsNull(), stop != start && stop < start != (step < 0):
				return nil
			case steps >= longestSeries:
				return diag.OverLimit.New("this series", "20,000,000 rows")
			}
			for i := range (stop-start)/step + 1 {
				if err := emit([]value.Value{value.OfInt(start + i*step)}); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
