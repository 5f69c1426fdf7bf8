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
	"copyinto/planner/value/infer"
	"copyinto/planner/value/types"
)

// describeDelimited takes the types of a sample if they hold the rest, and otherwise reads every record for them.
func (f *bulkFiles) describeDelimited(p *plan.Load) error {
	guess := *p
	settled, err := f.inferDelimited(&guess, sampleRows)
	if err == nil && !settled && !p.Settings.Exact && !guessesOf(f.ctx).trust(&guess) {
		if settled, err = f.fits(guess); err == nil && !settled {
			if !guessesOf(f.ctx).peeking() { // the server would not reach that row
				widened := warnWidened.New(publicLocation(p.Input.Locations[0]))
				f.session.Scope.Warn(widened.WithHint("give the types in a WITH clause"))
			}
			guess = *p
			_, err = f.inferDelimited(&guess, 0)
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
	return err == nil && (p.Format.Delimited.Header || !met(result, fault.SurplusDropped)), err
}

func met(result *load.Result, hazard fault.Hazard) bool {
	return slices.ContainsFunc(result.Hazards, func(s fault.Sighting) bool { return s.Hazard == hazard })
}

// inferDelimited gives the plan its columns from at most limit rows, or from all when that is 0. It reports whether it saw them all.
func (f *bulkFiles) inferDelimited(p *plan.Load, limit int64) (whole bool, err error) {
	first, err := f.firstRecord(p)
	if err != nil || len(first) == 0 {
		return true, err
	}
	names, fields := headedFields(first)
	var columns []*infer.Column
	var result *load.Result
	// With no header, a later record may have more fields than the first.
	for width := len(first); ; width = min(2*width, catalog.MaxColumns) {
		if !p.Format.Delimited.Header {
			names, fields = numberedFields(width)
		}
		var used int
		if columns, used, result, err = f.observe(*p, fields, limit); err != nil {
			return false, err
		}
		if p.Format.Delimited.Header || !met(result, fault.SurplusDropped) || width == catalog.MaxColumns {
			fields = fields[:max(used, len(first))]
			break
		}
	}
	for i, field := range fields {
		field.Type = roomy(p.Dialect, columns[i].Type())
		tsql.AddColumn(p, names[i], field)
	}
	tsql.ExpectWidth(p, len(fields))
	return limit == 0 || result.Parsed < limit, nil
}

// firstRecord gives the fields of the first record that is not skipped, in the first file that has one.
func (f *bulkFiles) firstRecord(p *plan.Load) ([]string, error) {
	probe := *p
	probe.Format.Delimited.Header, probe.Limit = true, 1
	tsql.AddColumn(&probe, "", plan.Field{Position: 1, Type: types.Of(p.Dialect).Text})
	result, err := load.Sample(f.ctx, f.session, &probe, func([]value.Value) error { return nil })
	if err != nil {
		return nil, err
	}
	for _, file := range result.Files {
		if len(file.Header) > catalog.MaxColumns {
			return nil, diag.OverLimit.New("the number of columns in '"+file.File.URL+"'", strconv.Itoa(catalog.MaxColumns))
		} else if len(file.Header) > 0 {
			return file.Header, nil
		}
	}
	return nil, nil
}

func numberedFields(width int) (names []string, fields []plan.Field) {
	for position := 1; position <= width; position++ {
		names, fields = append(names, "C"+strconv.Itoa(position)), append(fields, plan.Field{Position: position})
	}
	return names, fields
}

// headedFields finds fields by name, since files may order them differently. One whose name is blank or taken goes by its place.
func headedFields(header []string) (names []string, fields []plan.Field) {
	names, fields = numberedFields(len(header))
	uses := map[string]int{}
	for _, name := range header {
		uses[name]++
	}
	for i, name := range header {
		if name != "" && uses[name] == 1 {
			fields[i] = plan.Field{Name: name}
		}
		if name != "" && slices.Index(header, name) == i {
			names[i] = name
		}
	}
	return names, fields
}

// observe reads the fields as text. used counts them up to the last that ever has a value.
func (f *bulkFiles) observe(p plan.Load, fields []plan.Field, limit int64) (columns []*infer.Column, used int, result *load.Result, err error) {
	p.Limit = limit
	for _, field := range fields {
		field.Type = types.Of(p.Dialect).Text
		tsql.AddColumn(&p, "", field)
		columns = append(columns, infer.New(p.Settings, p.Rules))
	}
	tsql.ExpectWidth(&p, len(fields))
	result, err = load.Sample(f.ctx, f.session, &p, func(row []value.Value) error {
		for i, v := range row {
			if !v.IsNull() {
				columns[i].Observe(v.Text())
				used = max(used, i+1)
			}
		}
		return nil
	})
	return columns, used, result, err
}
