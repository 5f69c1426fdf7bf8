package snowflake

import (
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/option"
)

// copyRules are what the options of a COPY into a table say.
type copyRules struct {
	input      plan.Input
	policy     plan.Policy
	stage      plan.StageRules
	validation Validation
	// byName is NONE, CASE_SENSITIVE or CASE_INSENSITIVE.
	byName   string
	metadata []option.Setting
}

// Validation is a COPY's VALIDATION_MODE. The zero Validation loads.
type Validation struct {
	// Errors asks for every error; otherwise Rows, unless 0, asks for so many rows.
	Errors bool
	Rows   int64
}

type copyEntry = option.Entry[copyRules]

const mostNamedFiles = 1000

// accessOptions say how to reach a bucket. Whoever resolves the location reads CREDENTIALS.
func accessOptions[T any]() []option.Entry[T] {
	return []option.Entry[T]{
		{
			Name:   "CREDENTIALS",
			Takes:  option.Group,
			Secret: true,
			Doc:    "Keys for `--allow remote-read`, kept for this run only",
		},
		{
			Name:     "STORAGE_INTEGRATION",
			Takes:    option.Name,
			NoEffect: "a mount or the environment's credentials stand in for it",
		},
		{Name: "ENCRYPTION", Takes: option.Group, Secret: true, Check: checkEncryption,
			Doc: "Server-side encryption needs nothing here. A MASTER_KEY is not supported"},
	}
}

func patternOption[T any](field func(*T) *string) option.Entry[T] {
	return option.Entry[T]{
		Name:  "PATTERN",
		Takes: option.Text,
		Doc:   "A regular expression that the whole path must match",
		Apply: func(t *T, v option.Value) { *field(t) = v.Text },
	}
}

var fileFormatShape = option.Either(option.Group, option.Name)

// inheritedOptions are the copy options that a stage or a table may give defaults for.
var inheritedOptions = option.Table[copyRules]{Owner: "COPY INTO", Errors: copyErrors, Entries: []copyEntry{
	{
		Name:    "ON_ERROR",
		Takes:   onErrorShape,
		Default: "ABORT_STATEMENT",
		Doc:     "Whether a bad row aborts the load, skips its file, or is left out",
		Apply:   func(r *copyRules, v option.Value) { r.policy, _ = readOnError(v.Text) },
	},
	{
		Name:  "SIZE_LIMIT",
		Takes: option.Either(option.IntAtLeast(0), option.Keyword("NULL")),
		Doc:   "Starts no further file after this many bytes are exceeded",
		Apply: func(r *copyRules, v option.Value) {
			if v.Form == option.Number {
				r.stage.SizeLimit = new(v.Int())
			}
		},
	},
	flag("PURGE", "FALSE", "Deletes the files that loaded. Outside an internal stage it needs `--allow delete`",
		func(r *copyRules, on bool) { r.stage.Purge = on }),
	flag("RETURN_FAILED_ONLY", "FALSE", "Lists only the files with errors",
		func(r *copyRules, on bool) { r.stage.FailedOnly = on }),
	{Name: "MATCH_BY_COLUMN_NAME", Takes: option.Choice("CASE_SENSITIVE", "CASE_INSENSITIVE", "NONE"), Default: "NONE",
		Doc:   "Fills columns from the header or keys of the same name",
		Apply: func(r *copyRules, v option.Value) { r.byName = v.Text }},
	flag("ENFORCE_LENGTH", "TRUE", "FALSE cuts over-long text instead of rejecting the row",
		func(r *copyRules, on bool) { r.policy.Truncate = !on }),
	flag("TRUNCATECOLUMNS", "FALSE", "The opposite of ENFORCE_LENGTH",
		func(r *copyRules, on bool) { r.policy.Truncate = r.policy.Truncate || on }),
	flag("FORCE", "FALSE", "Loads files that were loaded before", func(r *copyRules, on bool) { r.stage.Force = on }),
	flag("LOAD_UNCERTAIN_FILES", "FALSE", "Loads files so old that their load history may have expired",
		func(r *copyRules, on bool) { r.stage.LoadUncertain = on }),
}}

var copyOptions = option.Table[copyRules]{Owner: "COPY INTO", Errors: copyErrors, Entries: slices.Concat([]copyEntry{
	{Name: "FILES", Takes: option.Texts, Check: checkFiles, Doc: "Exact names under the path, at most 1,000",
		Apply: func(r *copyRules, v option.Value) { r.input.Files = v.Texts() }},
	patternOption(func(r *copyRules) *string { return &r.input.Pattern }),
	{Name: "FILE_FORMAT", Takes: fileFormatShape, Doc: "A named format, options, or both. Without it the stage's applies, then the table's"},
}, inheritedOptions.Entries, []copyEntry{
	{
		Name:  "INCLUDE_METADATA",
		Takes: option.Group,
		Doc:   "`(column = METADATA$FILENAME, ...)`, with MATCH_BY_COLUMN_NAME",
		Apply: func(r *copyRules, v option.Value) { r.metadata = v.Items },
	},
	{Name: "VALIDATION_MODE", Takes: validationShape, Doc: "Loads nothing, and returns the errors or the first rows",
		Apply: func(r *copyRules, v option.Value) {
			r.validation, _ = readValidation(v.Text)
			r.stage.RecheckPartial = v.Text == "RETURN_ALL_ERRORS"
		}},
	{
		Name:         "LOAD_MODE",
		Takes:        option.Choice("FULL_INGEST", "ADD_FILES_COPY"),
		Default:      "FULL_INGEST",
		NotSupported: "there are no Iceberg tables",
	},
	{Name: "CLUSTER_AT_INGEST_TIME", Takes: option.Boolean, NoEffect: "tables are not clustered"},
	{Name: "FILE_PROCESSOR", Takes: option.Anything, NotSupported: "documents are not read"},
}, accessOptions[copyRules]())}

// patterned is a keyword, quoted or not, that may hold a number.
func patterned(description string, words []string, valid func(upper string) bool) option.Shape {
	return option.Shape{Description: description, Words: words, Read: func(v option.Value) (option.Value, bool) {
		v.Text = strings.ToUpper(v.Text)
		return v, (v.Form == option.Word || v.Form == option.String) && valid(v.Text)
	}}
}

var onErrorShape = patterned("ABORT_STATEMENT, CONTINUE, SKIP_FILE, SKIP_FILE_n or 'SKIP_FILE_n%'",
	[]string{"ABORT_STATEMENT", "CONTINUE", "SKIP_FILE"},
	func(word string) bool {
		_, ok := readOnError(word)
		return ok
	})

func readOnError(word string) (plan.Policy, bool) {
	switch word {
	case "ABORT_STATEMENT":
		return plan.Policy{}, true
	case "CONTINUE":
		return plan.Policy{MaxRejects: plan.Unlimited}, true
	case "SKIP_FILE":
		word += "_1"
	}
	policy := plan.Policy{MaxRejects: plan.Unlimited, SkipFile: true}
	budget, ok := strings.CutPrefix(word, "SKIP_FILE_")
	if share, isShare := strings.CutSuffix(budget, "%"); isShare {
		percent, err := strconv.ParseFloat(share, 64)
		policy.SkipFileAt, policy.SkipFilePercent = 1, percent
		return policy, ok && err == nil && strings.Trim(share, "0123456789.") == "" && percent <= 100
	}
	count, err := strconv.ParseUint(budget, 10, 63)
	policy.SkipFileAt = int64(count)
	return policy, ok && err == nil
}

var validationShape = patterned("RETURN_ERRORS, RETURN_ALL_ERRORS or RETURN_n_ROWS",
	[]string{"RETURN_ERRORS", "RETURN_ALL_ERRORS"},
	func(word string) bool {
		_, ok := readValidation(word)
		return ok
	})

func readValidation(word string) (Validation, bool) {
	if word == "RETURN_ERRORS" || word == "RETURN_ALL_ERRORS" {
		return Validation{Errors: true}, true
	}
	rest, starts := strings.CutPrefix(word, "RETURN_")
	digits, ends := strings.CutSuffix(rest, "_ROWS")
	count, err := strconv.ParseUint(digits, 10, 63)
	return Validation{Rows: int64(count)}, starts && ends && err == nil && count > 0
}

func checkFiles(v option.Value) error {
	switch n := len(v.Texts()); {
	case n == 0:
		return option.ErrBadValue
	case n > mostNamedFiles:
		return errRefused.New("FILES names " + strconv.Itoa(n) + " files, and the limit is 1,000").
			WithHint("select them with PATTERN or a path")
	}
	return nil
}

func checkEncryption(v option.Value) error {
	if key, found := option.Find(v.Items, "MASTER_KEY"); found {
		return diag.NotSupported.New("client-side encryption").At(key.Span)
	}
	return nil
}
