package autoload

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"copyinto/executor/format/sniff"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/ddl"
	"copyinto/planner/plan"
	"copyinto/planner/value/charset"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

// Script writes the SQL that does what Run would, for the session's dialect.
func Script(ctx context.Context, s *session.Session, request *Request) (string, error) {
	j, err := newJob(ctx, s, request)
	if err == nil {
		err = j.prepare(ctx)
	}
	if err != nil {
		return "", err
	}
	if err := j.settle(ctx); err != nil {
		return "", err
	}
	j.describe()
	if j.DateFormat == SerialDates {
		return "", diag.NotSupported.New("--show-sql for serial dates")
	}
	if j.otherHeader != nil {
		return "", diag.NotSupported.New("--show-sql for files whose headers differ").WithHint(loadApart)
	}
	// The script is shown with control characters spelled out, and such a name would then match nothing in the file.
	if j.layout == nil && slices.ContainsFunc(j.fields, func(f *field) bool { return diag.EscapeLines(f.column) != f.column }) {
		return "", diag.NotSupported.New("--show-sql for a key that holds a control character")
	}
	w := &scriptWriter{job: j, load: j.plan(), dialect: s.Scope.Settings.Dialect, file: plan.Public(j.File)}
	if j.footerRows() > 0 || j.layout != nil && j.layout.Blanks {
		w.line("-- No statement leaves out footers or rows of empty fields, as copyinto load does: remove them from the file.")
	}
	w.line(strings.TrimRight(ddl.Script(s.Scope, w.load.Target), ";\n"), ";")
	err = dialect.Table[func() error]{dialect.Snowflake: w.snowflake, dialect.SQLServer: w.sqlServer, dialect.Fabric: w.fabric}[w.dialect]()
	return w.String(), err
}

type scriptWriter struct {
	strings.Builder
	*job
	load    *plan.Load
	dialect dialect.Dialect
	file    string
}

func (w *scriptWriter) line(parts ...string) { w.WriteString(strings.Join(parts, "") + "\n") }

func (w *scriptWriter) quote(text string) string { return grammar.Quote(w.dialect, text) }

func (w *scriptWriter) target() string { return w.s.Scope.Spell(w.load.Target.Name) }

func (w *scriptWriter) each(text func(*field) string) string {
	parts := make([]string, len(w.fields))
	for i, f := range w.fields {
		parts[i] = text(f)
	}
	return strings.Join(parts, ", ")
}

func (w *scriptWriter) columnList() string {
	return "(" + w.each(func(f *field) string { return w.s.Scope.Identifier(f.column) }) + ")"
}

// isDirect reports whether each field goes to the column in its place, with its numbers as the vendor reads them.
func (w *scriptWriter) isDirect() bool {
	for i, f := range w.feeds {
		if f == nil || f.position != i+1 || w.withPlainNumber(f, "") != "" {
			return false
		}
	}
	return len(w.feeds) == max(w.layout.Width, len(w.layout.Header))
}

// withPlainNumber rewrites an operand's decimal comma, thousands separators, currency sign and marks of a negative.
func (w *scriptWriter) withPlainNumber(f *field, operand string) string {
	r := f.readings[0]
	if !r.Kind.IsNumber() {
		return operand
	}
	dropped := r.rules.Thousands + r.rules.Currency
	if r.rules.Accounting {
		dropped += convert.NegativeMarks
	}
	if r.rules.Currency != "" || r.rules.Accounting {
		dropped += " "
	}
	plain := operand
	for _, mark := range dropped {
		plain = fmt.Sprintf("REPLACE(%s, %s, '')", plain, w.quoteWide(string(mark)))
	}
	if r.rules.DecimalComma {
		plain = fmt.Sprintf("REPLACE(%s, ',', '.')", plain)
	}
	if !r.rules.Accounting {
		return plain
	}
	return fmt.Sprintf("CASE WHEN %[1]s LIKE '%%(%%' OR %[1]s LIKE '%%-%%' OR %[1]s LIKE %[2]s THEN CONCAT('-', %[3]s) ELSE %[3]s END", operand, w.quoteWide("%−%"), plain)
}

var widePrefixes = dialect.Table[string]{dialect.SQLServer: "N"}

// quoteWide keeps the characters that a code page may lack.
func (w *scriptWriter) quoteWide(text string) string {
	if convert.IsASCII(text) {
		return w.quote(text)
	}
	return widePrefixes[w.dialect] + w.quote(text)
}

// model is the format model of a field's dates; "" when they are ISO.
func (f *field) model() string {
	r := f.readings[0]
	if !r.Kind.IsTemporal() || r.model != "" || len(f.texts) == 0 {
		return r.model
	}
	for _, model := range sniff.Models(f.texts[0]) {
		if !strings.HasPrefix(model, "YYYY-MM") && (!r.isDate() || sniff.Order(model) == r.convention) && sniff.Order(model) != "ydm" {
			return model
		}
	}
	return ""
}

func (w *scriptWriter) dateOrder() string {
	for _, f := range w.fields {
		if r := f.readings[0]; r.Kind.IsTemporal() && r.isDate() {
			return r.convention
		}
	}
	return ""
}

func (w *scriptWriter) firstRow() int64 {
	if w.format.Delimited.Header {
		return w.format.Delimited.SkipRecords + 2
	}
	return w.format.Delimited.SkipRecords + 1
}

// optionList gathers the options that apply.
type optionList []string

func (l *optionList) add(applies bool, name, setting string) {
	if applies {
		*l = append(*l, name+" = "+setting)
	}
}

func (w *scriptWriter) snowflake() error {
	source, into, d := w.quote(w.file), w.target(), w.format.Delimited
	if !plan.IsRemote(w.file) {
		source = w.quote("@~/" + w.load.Target.Name.Object + "/")
		w.line("PUT ", w.quote("file://"+w.file), " ", source, ";")
	}
	format, options := optionList{"TYPE = " + string(w.format.Type)}, optionList{}
	format.add(w.format.JSON.StripOuterArray, "STRIP_OUTER_ARRAY", "TRUE")
	format.add(w.format.Type == plan.Parquet, "USE_LOGICAL_TYPE", "TRUE")
	options.add(w.layout == nil, "MATCH_BY_COLUMN_NAME", "CASE_INSENSITIVE")
	options.add(w.MaxErrors > 0, "ON_ERROR", fmt.Sprintf("SKIP_FILE_%d", w.MaxErrors+1))
	if w.layout != nil {
		nulls := []string{"''"}
		for _, text := range w.Nulls {
			nulls = append(nulls, w.quote(text))
		}
		format.add(d.FieldTerminator != ",", "FIELD_DELIMITER", w.quote(d.FieldTerminator))
		format.add(slices.Contains(d.RowTerminators, "\r"), "RECORD_DELIMITER", `'\r'`)
		format.add(w.firstRow() > 1, "SKIP_HEADER", fmt.Sprint(w.firstRow()-1))
		format.add(d.Quote != "", "FIELD_OPTIONALLY_ENCLOSED_BY", w.quote(d.Quote))
		format.add(d.Escape != "", "ESCAPE", w.quote(d.Escape))
		format.add(w.format.TrimSpace, "TRIM_SPACE", "TRUE")
		format.add(w.charset != "UTF8", "ENCODING", w.quote(w.charset))
		format = append(format, "ESCAPE_UNENCLOSED_FIELD = NONE", "SKIP_BLANK_LINES = TRUE", "NULL_IF = ("+strings.Join(nulls, ", ")+")")
		if !w.isDirect() || slices.ContainsFunc(w.fields, func(f *field) bool { return f.model() != "" }) {
			into, source = into+" "+w.columnList(), "(SELECT "+w.each(w.snowflakeValue)+" FROM "+source+")"
		}
	}
	options = slices.Insert(options, 0, "FILE_FORMAT = ("+strings.Join(format, " ")+")")
	w.line("COPY INTO ", into, "\nFROM ", source, "\n", strings.Join(options, "\n"), ";")
	return nil
}

func (w *scriptWriter) snowflakeValue(f *field) string {
	operand := fmt.Sprintf("$%d", f.position)
	if model := f.model(); model != "" {
		return fmt.Sprintf("TO_%s(%s, %s)", w.typeOf(f).Name, operand, w.quote(model))
	}
	return w.withPlainNumber(f, operand)
}

// terminator spells control characters in the ways that T-SQL reads.
func (w *scriptWriter) terminator(text string) string {
	if diag.EscapeLines(text) != text {
		return fmt.Sprintf("'0x%x'", text)
	}
	return w.quote(strings.ReplaceAll(text, "\t", `\t`))
}

// tsqlOptions are those that BULK INSERT and COPY INTO share.
func (w *scriptWriter) tsqlOptions(options optionList) string {
	d := w.format.Delimited
	options.add(w.firstRow() > 1, "FIRSTROW", fmt.Sprint(w.firstRow()))
	options.add(true, "FIELDTERMINATOR", w.terminator(d.FieldTerminator))
	options.add(w.lineEnding != "", "ROWTERMINATOR", fmt.Sprintf("'0x%x'", w.lineEnding))
	options.add(d.Quote != `"` && d.Quote != "", "FIELDQUOTE", w.quote(d.Quote))
	options.add(true, "MAXERRORS", fmt.Sprint(w.MaxErrors))
	return "\nWITH (" + strings.Join(options, ", ") + ");"
}

func (w *scriptWriter) sqlServer() error {
	if w.layout == nil {
		return diag.NotSupported.New("BULK INSERT of " + string(w.format.Type))
	}
	if w.layout.Titles > 0 {
		w.line("-- BULK INSERT can skip only rows with as many fields as the data: remove any other titles from the file.")
	}
	var options optionList
	wide := strings.HasPrefix(w.charset, "UTF16")
	options.add(w.format.Delimited.Quote != "", "FORMAT", "'CSV'")
	options.add(wide, "DATAFILETYPE", "'widechar'")
	page := charset.CodePage(w.charset)
	switch {
	case wide:
	case !w.s.Scope.Server.LacksCodePage(w.file, plan.IsRemote(w.file)):
		options.add(true, "CODEPAGE", w.quote(page))
	case charset.Lookup(w.charset) == charset.UTF8:
		w.line("-- On Windows, add CODEPAGE = '65001'. SQL Server on Linux refuses that, and reads UTF-8 without it.")
	default:
		w.line("-- SQL Server on Linux refuses CODEPAGE: convert the file to UTF-8 for it.")
		options.add(true, "CODEPAGE", w.quote(page))
	}
	options.add(w.Partial && w.BatchSize > 0, "BATCHSIZE", fmt.Sprint(w.BatchSize))
	if w.KeepNulls {
		options = append(options, "KEEPNULLS")
	}
	w.throughStaging(func(table string) { w.line("BULK INSERT ", table, "\nFROM ", w.quote(w.file), w.tsqlOptions(options)) })
	return nil
}

func (w *scriptWriter) fabric() error {
	var options optionList
	switch {
	case w.format.Type == plan.Parquet:
		w.line("COPY INTO ", w.target(), "\nFROM ", w.quote(w.file), "\nWITH (FILE_TYPE = 'PARQUET');")
	case w.format.JSON.Lines:
		w.line("COPY INTO ", w.target(), "\nFROM ", w.quote(w.file), "\nWITH (FILE_TYPE = 'JSONL');")
	case w.layout == nil:
		return diag.NotSupported.New("COPY INTO of JSON that is not one document a line")
	default:
		options.add(true, "FILE_TYPE", "'CSV'")
		options.add(strings.HasPrefix(w.charset, "UTF16"), "ENCODING", "'UTF16'")
		options.add(len(w.format.Delimited.FieldTerminator) > 1, "PARSER_VERSION", "'1.0'")
		w.throughStaging(func(table string) { w.line("COPY INTO ", table, "\nFROM ", w.quote(w.file), w.tsqlOptions(options)) })
	}
	return nil
}

// throughStaging loads the target directly or, where fields must be moved or respelled, by way of a table of text.
func (w *scriptWriter) throughStaging(load func(table string)) {
	if order := w.dateOrder(); order != "" {
		w.line("SET DATEFORMAT ", order, ";")
	}
	if w.isDirect() && len(w.Nulls) == 0 && !w.format.TrimSpace {
		load(w.target())
		return
	}
	columns := make([]string, max(w.layout.Width, len(w.layout.Header)))
	for i := range columns {
		columns[i] = fmt.Sprintf("c%d %s", i+1, types.Spell(w.roomy(types.Varchar(w.dialect, 4000))))
	}
	w.line("CREATE TABLE #staging (", strings.Join(columns, ", "), ");")
	load("#staging")
	w.line("INSERT INTO ", w.target(), " ", w.columnList(), "\nSELECT ", w.each(w.stagedValue), "\nFROM #staging;")
	w.line("DROP TABLE #staging;")
}

func (w *scriptWriter) stagedValue(f *field) string {
	operand := fmt.Sprintf("c%d", f.position)
	if w.format.TrimSpace {
		operand = "TRIM(" + operand + ")"
	}
	for _, text := range w.Nulls {
		operand = fmt.Sprintf("NULLIF(%s, %s)", operand, w.quote(text))
	}
	return w.withPlainNumber(f, operand)
}
