package run

import (
	"slices"

	"copyinto/executor/files/codec"
	"copyinto/executor/load"
	"copyinto/executor/load/wording"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

var (
	warnCompressed = &diag.Kind{Text: "'{1}' is compressed, and was read as text that FIRSTROW skipped"}
	warnOneRecord  = &diag.Kind{Text: "FIRSTROW skipped all the lines of '{1}', since the row terminator does not end them"}
)

// explainUnread looks into the files that FIRSTROW swallowed whole, which would otherwise pass for empty ones.
func (f *bulkFiles) explainUnread(p *plan.Load, result *load.Result) error {
	if p.Format.Delimited.SkipRecords == 0 || result.Met(fault.LineEnding) {
		return nil
	}
	for _, outcome := range result.Files {
		file := outcome.File
		decompressed := p.Format.Compression == codec.Gzip ||
			p.Format.Compression == codec.ByExtension && codec.OfName(file.URL) != codec.None
		if outcome.Parsed > 0 || decompressed {
			continue
		}
		head, err := f.read(file, 16<<10)
		if err != nil {
			return err
		}
		switch {
		case codec.Detect(head) == codec.Gzip && result.Parsed == 0:
			return compressionHint(p, wording.UnreadableCSV(file, warnCompressed.New(file.URL)))
		case codec.Detect(head) == codec.Gzip:
			f.session.Out.Warn(compressionHint(p, warnCompressed.New(file.URL)), true)
		case outcome.IsSwallowed():
			const hint = "check ROWTERMINATOR: LF alone is '0x0a', and CR alone '0x0d'"
			f.session.Out.Warn(warnOneRecord.New(file.URL).WithHint(hint), true)
		}
	}
	return nil
}

func compressionHint(p *plan.Load, err *diag.Error) *diag.Error {
	if slices.ContainsFunc(p.Options, func(o plan.Option) bool { return o.Name == "COMPRESSION" }) {
		return err.WithHint("add COMPRESSION = 'GZIP'")
	}
	return err.WithHint("decompress the file")
}
