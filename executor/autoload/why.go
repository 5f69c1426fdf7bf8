package autoload

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"copyinto/executor/doctor"
	"copyinto/executor/format/sniff"
	"copyinto/executor/history/ledger"
	"copyinto/executor/load/digest"
	"copyinto/executor/load/wording"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

// Why names the causes of a past load's rejected rows, each with the flag that it suggests. It reads only the rows
// that were kept, so it tries no fix, and the files may have gone. It returns nil if there are no such rows.
func Why(ctx context.Context, l *ledger.Ledger, load *ledger.Load) (*doctor.Report, error) {
	rejects, err := l.Rejects(load)
	if rejects == nil {
		return nil, err
	}
	r := &doctor.Report{
		Place: fmt.Sprint("load ", load.ID), Statement: "copyinto load --table " + load.Table.Object,
		RejectsBefore: load.Rejected(), RejectsAfter: load.Rejected(),
	}
	for _, file := range load.Files {
		r.Rows += file.Parsed
		if len(load.Files) > 1 {
			r.Files = append(r.Files, doctor.FileCounts{
				Name: file.Name, Rows: file.Parsed, RejectsBefore: file.Rejected, RejectsAfter: file.Rejected,
			})
		}
	}
	if r.Causes, err = causesOf(ctx, rejects); err != nil {
		return nil, err
	}
	if load.Error != "" && !load.DryRun {
		r.Causes = append(r.Causes, doctor.Cause{
			Code: "error", Text: "the load stopped, so later rows may have other faults",
			Advice: "load with --dry-run to check every row, and ask again",
		})
	}
	return r, nil
}

// causesOf keeps apart the faults of one column that different flags would mend. The commonest cause comes first.
func causesOf(ctx context.Context, rejects *ledger.Rejects) (causes []doctor.Cause, err error) {
	var hints []string
	byHint := map[string]*digest.Digest{}
	err = rejects.Each(func(reject *fault.Reject) error {
		for i := range reject.Faults {
			advice := hint(rejects.Plan, &reject.Faults[i])
			if byHint[advice] == nil {
				hints, byHint[advice] = append(hints, advice), &digest.Digest{}
			}
			alone := *reject
			alone.Faults = reject.Faults[i : i+1]
			byHint[advice].Add(rejects.Plan, rejects.Load.Files[reject.File].Name, &alone)
		}
		return ctx.Err()
	})
	for _, advice := range hints {
		for _, found := range byHint[advice].Causes() {
			causes = append(causes, causeOf(found, advice))
		}
	}
	slices.SortStableFunc(causes, func(a, b doctor.Cause) int { return cmp.Compare(b.Rows, a.Rows) })
	return causes, err
}

func causeOf(found *digest.Cause, advice string) doctor.Cause {
	cause := doctor.Cause{
		Code: found.Kind.String(), Text: found.Examples[0].Message, Column: found.Column, Rows: found.Rows,
		Advice: advice,
	}
	if found.Column != "" {
		cause.Text = found.Column + ": " + cause.Text
	}
	for _, example := range found.Examples {
		cause.Samples = append(cause.Samples, example.Sample)
	}
	return cause
}

// hint names the flag that a fault suggests.
func hint(p *plan.Load, f *fault.Fault) string {
	const tolerate = "--max-errors N loads the sound rows and keeps the rest in copyinto.rejects"
	isBadDate := f.Kind == fault.Conversion && wording.TypeAtFault(p, f).Kind.IsTemporal()
	switch {
	case f.Detail == fault.NotText:
		return ""
	case f.Kind == fault.Encoding && (p.Format.Type == plan.Parquet || p.Format.Type == plan.Avro):
		// Their text is always UTF-8, so --encoding cannot help.
		return tolerate
	case f.Kind == fault.Encoding:
		return encodingHint
	case f.Kind == fault.Quoting:
		return "if quotes are data in this file, pass --quote none"
	case f.Kind == fault.ColumnCount && p.Format.Type == plan.Delimited && len(p.Fields) == 1:
		return "if each line is one value, pass --delimiter none; " + tolerate
	case f.Kind == fault.ColumnCount:
		return "--first-row and --skip-last leave out titles and footers, and --delimiter names the separator; " +
			tolerate
	case f.Kind == fault.Conversion && sniff.IsPlaceholder(f.Value):
		return nullHint(f.Value)
	case isBadDate && sniff.CouldBeSerialDates(f.Value):
		return "if these are a spreadsheet's day numbers, pass --date-format serial"
	case isBadDate:
		return "--date-format says how dates are written; " + tolerate
	case f.Kind == fault.Conversion && sniff.IsFigure(f.Value) && strings.Contains(f.Value, ","):
		return "--decimal , reads a comma as the decimal mark; " + tolerate
	}
	return tolerate
}
