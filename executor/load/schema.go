package load

import (
	"context"
	"slices"
	"unicode/utf8"

	"copyinto/executor/files"
	"copyinto/executor/format/record"
	"copyinto/executor/load/wording"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/infer"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// DelimitedSchema is the record.Schema of delimited text. It is here, and not with the formats,
// because only the pipeline reads such text. The first file that has a record decides the columns.
type DelimitedSchema struct {
	Session *session.Session
	Plan    *plan.Load
	// Fields is the statement's rule for naming and finding columns. It is given a header, or else
	// as many empty names as there are fields. A field's Label is its column's name.
	Fields func(file *files.File, header []string) ([]plan.Field, error)
	// Ragged lets records differ in width. Where there is no header, the wider ones then add columns.
	// Without it, Observe gives a WidthError for a file whose first reject has too few or too many fields.
	Ragged bool

	fields []plan.Field
	texts  []*infer.Column
	// used counts the fields up to the last that the first record has, or that ever has a value.
	used int
}

// WidthError is a record that has not as many fields as the first.
type WidthError struct{ *fault.Reject }

func (WidthError) Error() string { return "a record has not as many fields as the first" }

// Observe counts rejected records too, but learns nothing from them.
func (s *DelimitedSchema) Observe(ctx context.Context, file *files.File, limit int64) (int64, error) {
	return s.ObserveAll(ctx, []*files.File{file}, limit)
}

// ObserveAll takes at most limit records from the files together. It starts one pipeline, and not one for each file.
func (s *DelimitedSchema) ObserveAll(ctx context.Context, found []*files.File, limit int64) (int64, error) {
	if s.fields == nil {
		file, header, err := s.firstRecord(ctx, found)
		if err != nil || len(header) == 0 {
			return 0, err
		}
		if err := s.arrange(file, header); err != nil {
			return 0, err
		}
		s.used = len(header)
	}
	for {
		result, err := s.observeFields(ctx, found, limit)
		switch {
		case err != nil:
			return 0, err
		case !s.Ragged:
			return result.Parsed, widthError(result)
		case s.Plan.Format.Delimited.Header || !result.Met(fault.SurplusDropped) || len(s.fields) == catalog.MaxColumns:
			return result.Parsed, nil
		}
		wider := make([]string, min(2*len(s.fields), catalog.MaxColumns))
		if err := s.arrange(found[0], wider); err != nil {
			return 0, err
		}
	}
}

// Headings gives the narrowest types that alter no value.
func (s *DelimitedSchema) Headings() []record.Heading {
	headings := make([]record.Heading, s.used)
	for i := range headings {
		field, texts := s.fields[i], s.texts[i]
		column := rows.Column{Name: field.Label, Type: texts.Type()}
		headings[i] = record.Heading{Column: column, Nullable: true, Position: field.Position, Texts: texts}
	}
	return headings
}

// firstRecord gives the header or, where there is none, an empty name for each field of the first record,
// from the first file that has one.
func (s *DelimitedSchema) firstRecord(ctx context.Context, found []*files.File) (*files.File, []string, error) {
	probe := s.planFor([]plan.Field{{Position: 1}}, 1)
	probe.Format.Delimited.Header = true
	result, err := ReadTexts(ctx, s.Session, probe, found, func(int, string) {})
	if err == nil {
		err = s.notText(result)
	}
	if err != nil {
		return nil, nil, err
	}
	i := slices.IndexFunc(result.Files, func(o Outcome) bool { return len(o.Header) > 0 })
	if i < 0 {
		return nil, nil, nil
	}
	first := result.Files[i]
	if !s.Plan.Format.Delimited.Header {
		clear(first.Header)
	}
	return first.File, first.Header, CheckNames(first.File, first.Header)
}

// notText is the error for the first file that is not text, if there is one.
func (s *DelimitedSchema) notText(result *Result) error {
	for _, o := range result.Files {
		if o.First != nil && o.First.Faults[0].Detail == fault.NotText {
			return wording.Abort(s.Plan, o.File, o.First.Reject, true)
		}
	}
	return nil
}

var errHeaderBytes = &diag.Kind{Text: "the header of {1} has bytes that do not decode: {2}"}

// CheckNames refuses a header whose names could not be typed in a query, were they made a table's.
func CheckNames(file *files.File, header []string) error {
	for _, name := range header {
		if !utf8.ValidString(name) {
			return errHeaderBytes.New(file.URL, diag.Escape(diag.Clip(name, 60))).WithHint("name the file's encoding")
		}
	}
	return nil
}

func (s *DelimitedSchema) arrange(file *files.File, header []string) (err error) {
	s.fields, err = s.Fields(file, header)
	for len(s.texts) < len(s.fields) {
		s.texts = append(s.texts, infer.New(s.Plan.Settings, s.Plan.Rules))
	}
	return err
}

func (s *DelimitedSchema) observeFields(ctx context.Context, found []*files.File, limit int64) (*Result, error) {
	p := s.planFor(s.fields, limit)
	if s.Ragged {
		p.Format.Delimited.Width = len(s.fields)
		p.Hazards |= fault.HazardsOf(fault.SurplusDropped)
	}
	return ReadTexts(ctx, s.Session, p, found, func(field int, text string) {
		s.texts[field].Observe(text)
		s.used = max(s.used, field+1)
	})
}

func (s *DelimitedSchema) planFor(fields []plan.Field, limit int64) *plan.Load {
	p := *s.Plan
	p.Limit, p.Fields = limit, fields
	return &p
}

// ReadTexts gives visit each field, from 0, that is not NULL, of each record that splits as the plan says.
// It converts nothing, whatever the plan's types and target are. A text lasts only as long as the call.
func ReadTexts(
	ctx context.Context, s *session.Session, p *plan.Load, found []*files.File, visit func(field int, text string),
) (*Result, error) {
	texts, text := *p, types.Of(p.Dialect).Text
	texts.Fields, texts.Columns, texts.Target = slices.Clone(p.Fields), nil, nil
	for i, field := range p.Fields {
		texts.Fields[i].Type = text
		column := plan.Column{Name: field.Label, Type: text, Value: &expr.Slot{T: text, Index: i}}
		texts.Columns = append(texts.Columns, column)
	}
	return sampleFiles(ctx, s, &texts, found, func(row []value.Value) {
		for i, v := range row {
			if !v.IsNull() {
				visit(i, v.Text())
			}
		}
	})
}

func widthError(result *Result) error {
	for _, file := range result.Files {
		if file.First != nil && file.First.Faults[0].Kind == fault.ColumnCount {
			return WidthError{file.First.Reject}
		}
	}
	return nil
}

// Met reports whether the load came upon a hazard.
func (r *Result) Met(hazard fault.Hazard) bool {
	return slices.ContainsFunc(r.Hazards, func(s fault.Sighting) bool { return s.Hazard == hazard })
}
