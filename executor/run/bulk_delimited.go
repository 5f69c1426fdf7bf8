package run

import (
	"errors"
	"slices"
	"strconv"

	"copyinto/executor/files"
	"copyinto/executor/load"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/tsql"
	"copyinto/planner/value"
)

// describeDelimited takes the types of a sample if they hold the rest, and otherwise reads every record for them.
func (f *bulkFiles) describeDelimited(p *plan.Load, found []*files.File) error {
	guess := *p
	settled, err := f.inferDelimited(&guess, found, sampleRows)
	if err == nil && !settled && !p.Settings.Exact && !guessesOf(f.ctx).trust(&guess) {
		if settled, err = f.fits(guess); err == nil && !settled {
			if !guessesOf(f.ctx).peeking() { // the server would not reach that row
				widened := warnWidened.New(publicLocation(p.Input.Locations[0]))
				f.session.Scope.Warn(widened.WithHint("give the types in a WITH clause"))
			}
			guess = *p
			_, err = f.inferDelimited(&guess, found, 0)
		}
	}
	*p = guess
	return err
}

var warnWidened = diag.HazardKind("a late row of '{1}' does not fit the columns that its first rows suggest: " +
	"widened here, but the server keeps its guess, and rejects or alters such rows")

// refuseAlteration makes a plan reject the values that its types would alter, such as 00501 as a number.
func refuseAlteration(p *plan.Load) {
	rules := p.Rules
	rules.Lossless = true
	p.Fields = slices.Clone(p.Fields)
	for i := range p.Fields {
		if p.Fields[i].Type.Kind != value.Text {
			p.Fields[i].Rules = &rules
		}
	}
}

// fits checks every row against a plan's types, at the speed of a dry run.
func (f *bulkFiles) fits(p plan.Load) (bool, error) {
	refuseAlteration(&p)
	result, err := load.Rehearse(f.ctx, f.session, &p, func(_ *files.File, r *fault.Reject) error {
		if slices.Contains([]fault.Kind{fault.Conversion, fault.Overflow, fault.Truncation}, r.Faults[0].Kind) {
			return errMisfit
		}
		return nil
	})
	if errors.Is(err, errMisfit) {
		return false, nil
	}
	return err == nil && (p.Format.Delimited.Header || !result.Met(fault.SurplusDropped)), err
}

// inferDelimited gives the plan its columns from at most limit rows, or from all when that is 0.
// It reports whether it saw them all.
func (f *bulkFiles) inferDelimited(p *plan.Load, found []*files.File, limit int64) (whole bool, err error) {
	schema := &load.DelimitedSchema{Session: f.session, Plan: p, Fields: rowsetFields, Ragged: true}
	records, err := schema.ObserveAll(f.ctx, found, limit)
	if err != nil {
		return false, err
	}
	headings := schema.Headings()
	for _, h := range headings {
		field := plan.Field{Position: h.Position, Type: asServerInfers(p.Dialect, h.Type)}
		if h.Position == 0 {
			field.Name = h.Name
		}
		tsql.AddColumn(p, h.Name, field)
	}
	tsql.ExpectWidth(p, len(headings))
	return limit == 0 || records < limit, nil
}

// rowsetFields finds fields by name, since files may order them differently.
// One whose name is blank or repeated goes by its place.
func rowsetFields(file *files.File, header []string) ([]plan.Field, error) {
	if len(header) > catalog.MaxColumns {
		return nil, diag.OverLimit.New("the number of columns in '"+file.URL+"'", strconv.Itoa(catalog.MaxColumns))
	}
	uses := map[string]int{}
	for _, name := range header {
		uses[name]++
	}
	fields := make([]plan.Field, len(header))
	for i, name := range header {
		switch {
		case name == "" || slices.Index(header, name) < i:
			fields[i] = plan.Field{Position: i + 1, Label: "C" + strconv.Itoa(i+1)}
		case uses[name] > 1:
			fields[i] = plan.Field{Position: i + 1, Label: name}
		default:
			fields[i] = plan.Field{Name: name, Label: name}
		}
	}
	return fields, nil
}
