package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"copyinto/executor/files"
	"copyinto/executor/history"
	"copyinto/executor/history/ledger"
	"copyinto/executor/load"
	"copyinto/executor/load/wording"
	"copyinto/executor/session"
	"copyinto/planner/plan"
	"copyinto/planner/snowflake"
	"copyinto/planner/value"
)

var copyStatuses = map[ledger.Status]string{
	ledger.Loaded: "LOADED", ledger.PartiallyLoaded: "PARTIALLY_LOADED", ledger.Failed: "LOAD_FAILED",
	ledger.Skipped: "LOAD_SKIPPED",
}

func copyResult(s *session.Session, p *plan.Load, result *load.Result) *session.Result {
	var data [][]value.Value
	add := func(
		file *files.File, status ledger.Status, parsed, loaded int64, limit value.Value, seen int64,
		first ledger.FirstError,
	) {
		data = append(data, []value.Value{
			listedName(p.Stage.Names, file), value.OfText(copyStatuses[status]), value.OfInt(parsed),
			value.OfInt(loaded), limit, value.OfInt(seen),
			value.TextOrNull(first.Message), history.Count(first.Line), history.Count(first.Character),
			value.TextOrNull(first.Column),
		})
	}
	for _, o := range result.Files {
		var first ledger.FirstError
		if o.First != nil {
			first = o.First.Error
		}
		if o.Status != ledger.Loaded || !p.Stage.FailedOnly {
			add(o.File, o.Status, o.Parsed, o.Loaded, value.OfInt(p.Policy.ErrorLimit(o.Parsed)), o.Rejected, first)
		}
	}
	for _, skip := range result.Selection.Skipped {
		if p.Input.Files != nil && !p.Stage.FailedOnly {
			add(skip.File, ledger.Skipped, 0, 0, value.Null, 1, ledger.FirstError{Message: "File was loaded before."})
		}
	}
	for _, file := range result.Listing.Missing {
		add(file, ledger.Failed, 0, 0, value.OfInt(1), 1, ledger.FirstError{
			Message: wording.SnowflakeAbsentRow.New(file.URL).Error(),
		})
	}
	if len(data) == 0 && len(result.Files) == 0 {
		return s.Status("Copy executed with 0 files processed.")
	}
	reply := session.Table(snowflake.Columns("file status rows_parsed:number rows_loaded:number error_limit:number errors_seen:number "+
		"first_error first_error_line:number first_error_character:number first_error_column_name"), data...)
	reply.Affected = result.Loaded
	return reply.As(session.LoadReply)
}

// listedName is a file's name in the results of COPY, LIST and REMOVE.
func listedName(names plan.FileNames, file *files.File) value.Value {
	if names.ByURL {
		return value.OfText(file.URL)
	}
	return value.OfText(names.Listed + file.Path)
}

// explainNoFiles says what Snowflake's "0 files processed" leaves out.
func explainNoFiles(s *session.Session, c *snowflake.Copy, result *load.Result) {
	listing, skipped, uncertain := result.Listing, result.Selection.Skipped, result.Selection.Uncertain
	if why := whyNoFiles(c, listing); why != "" {
		s.Out.Note(why)
	}
	if len(skipped) > 0 && c.Load.Stage.PipeID != 0 {
		s.Out.Note("no file is new: " + session.Count(int64(len(skipped)), "file") + " had been taken before")
		return
	}
	if len(skipped) > 0 {
		latest := slices.MaxFunc(skipped, func(a, b load.Skip) int { return a.At.Compare(b.At) })
		s.Out.Note(fmt.Sprintf("skipped %s already loaded into %s, the latest (%s) at %s; FORCE = TRUE would load the rows again",
			session.Count(int64(len(skipped)), "file"), c.Load.Target.Name.Object, latest.File.Name, latest.At.UTC().Format(time.DateTime+" UTC")))
	}
	if len(uncertain) > 0 {
		s.Out.Note(fmt.Sprintf("skipped %s older than 64 days, such as %s, whose load status is unknown; LOAD_UNCERTAIN_FILES = TRUE would load them",
			session.Count(int64(len(uncertain)), "file"), uncertain[0].Name))
	}
}

// whyNoFiles is "" for a listing that has files, or names some that are missing.
func whyNoFiles(c *snowflake.Copy, listing *files.Listing) string {
	switch {
	case len(listing.Missing) > 0, len(listing.Files) > 0:
		return ""
	case listing.Candidates == 0:
		return withHint("there are no files under "+c.From.Written, listing.Hint)
	}
	return noMatch(cmp.Or(c.PipePattern, c.Load.Input.Pattern), listing, c.From.Written)
}

func noMatch(pattern string, listing *files.Listing, place string) string {
	text := fmt.Sprintf("PATTERN '%s' matched none of the %s under %s; it must match the whole path", pattern,
		session.Count(int64(listing.Candidates), "file"), place)
	if !strings.HasPrefix(pattern, ".*") {
		return text + ", so start it with .*"
	}
	return text + ", such as a final .gz"
}

func withHint(text, hint string) string {
	if hint == "" {
		return text
	}
	return text + ": " + hint
}
