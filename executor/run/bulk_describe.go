package run

import (
	"errors"

	"copyinto/executor/files"
	"copyinto/executor/format"
	"copyinto/executor/sqlite"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan"
	"copyinto/planner/tsql"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// sampleRows is how many rows are read one by one to guess the types. The rest are only checked against the guess.
const sampleRows = 2000

var (
	errNoColumns = &diag.Kind{Text: "'{1}' holds no record to take columns from"}
	errMisfit    = errors.New("a row does not fit the sampled types")
)

// Describe finds the columns of a rowset that has no WITH clause. Unlike the server's, the types
// hold every row: one beyond the sample that does not fit widens its column, and is not rejected.
func (f *bulkFiles) Describe(p *plan.Load) error {
	found, err := f.list(p)
	if err != nil {
		return err
	}
	if p.Format.Type.HasDocuments() {
		err = f.describeDocuments(p, found)
	} else {
		err = f.describeDelimited(p, found)
	}
	if err == nil && len(p.Columns) == 0 {
		return errNoColumns.New(publicLocation(p.Input.Locations[0])).WithHint("name the columns in a WITH clause")
	}
	return err
}

// describeDocuments takes the columns that the first file declares. Otherwise it reads every record,
// since any may bring a new key, and only a peek makes do with a sample.
func (f *bulkFiles) describeDocuments(p *plan.Load, found []*files.File) error {
	var limit, seen int64
	if guessesOf(f.ctx).peeking() && sqlite.Streams {
		limit = sampleRows
	}
	format := format.Of(p.Format.Type)
	schema := format.NewSchema(p)
	for _, file := range found {
		records, err := schema.Observe(f.ctx, file, limit)
		if err != nil {
			return err
		}
		seen += records
		if format.Declares || limit > 0 && seen >= limit {
			break
		}
	}
	for _, h := range schema.Headings() {
		if !format.Declares {
			h.Type = asServerInfers(p.Dialect, h.Type)
		}
		tsql.AddColumn(p, h.Name, plan.Field{Name: h.Name, Type: h.Type})
	}
	return nil
}

// asServerInfers widens the narrowest type that holds a column to the one that the server would
// infer, wherever that alters no value.
func asServerInfers(d dialect.Dialect, t value.Type) value.Type {
	const longestVarchar, floatDigits = 8000, 15
	set := types.Of(d)
	switch t.Kind {
	case value.Integer:
		return set.BigInt
	case value.Decimal:
		if t.Precision <= floatDigits {
			return set.Float
		}
		return types.Decimal(d, types.MaxPrecision, t.Scale)
	case value.Text:
		if t.Length > 0 && t.Length <= longestVarchar {
			return types.Varchar(d, longestVarchar)
		}
		return types.Varchar(d, 0)
	}
	return t
}
