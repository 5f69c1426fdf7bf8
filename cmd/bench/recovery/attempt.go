package recovery

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Verdict is how a case ended.
type Verdict string

// Wrong rows are those that the truth does not have.
const (
	Recovered   Verdict = "recovered"
	Missed      Verdict = "not recovered"
	Unnoticed   Verdict = "wrong rows, and no cause named"
	FalseProven Verdict = "wrong rows after Proven"
)

// Outcome is one case's result.
type Outcome struct {
	Number  int
	Dialect string
	// Case names the habits, and Difference is the first way in which the table is not the truth.
	Case, Difference string
	Verdict          Verdict
	// Fixed is set if the doctor gave SQL, and Edited if it wrote that into the script.
	Fixed, Edited bool
}

// diagnosis is what the score reads of the doctor's report.
type diagnosis struct {
	Causes   []json.RawMessage `json:"causes"`
	FixedSQL string            `json:"fixed_sql"`
	Proven   bool              `json:"proven"`
}

// attempt takes a case through the program, as a user would, in a folder of its own.
type attempt struct {
	*trialCase
	binary, dir string
	edits       bool
}

func (a attempt) run(ctx context.Context) (Outcome, error) {
	outcome := Outcome{Dialect: a.vendor.dialect, Case: a.String()}
	if err := a.writeFiles(a.dir); err != nil {
		return outcome, err
	}
	d, err := a.diagnose(ctx)
	if err != nil {
		return outcome, err
	}
	naive := a.definitions + a.load
	script := naive
	outcome.Fixed = d.FixedSQL != ""
	if d.Proven && a.edits {
		if script, err = a.edit(ctx, script); err != nil {
			return outcome, err
		}
	}
	outcome.Edited = script != naive
	if outcome.Fixed && !outcome.Edited {
		script = a.definitions + d.FixedSQL + "\n"
	}
	loaded, err := a.apply(ctx, script)
	if err != nil {
		return outcome, err
	}
	wrong, missing := difference(loaded, a.table.truth())
	switch {
	case len(wrong) == 0 && len(missing) == 0:
		outcome.Verdict = Recovered
		return outcome, nil
	case len(wrong) > 0 && d.Proven:
		outcome.Verdict = FalseProven
	case len(wrong) > 0 && len(d.Causes) == 0:
		outcome.Verdict = Unnoticed
	default:
		outcome.Verdict = Missed
	}
	outcome.Difference = fmt.Sprintf("%d wrong %q, %d missing %q",
		len(wrong), wrong[:min(1, len(wrong))], len(missing), missing[:min(1, len(missing))])
	return outcome, nil
}

func (a attempt) diagnose(ctx context.Context) (d diagnosis, err error) {
	report, err := a.runScript(ctx, "naive.sql", a.definitions+a.load, "doctor", "--format", "jsonl")
	if err != nil {
		return d, err
	}
	if err := json.Unmarshal(report, &d); err != nil {
		return d, fmt.Errorf("the doctor's report %.200q: %w", report, err)
	}
	return d, nil
}

// edit gives a script as --fix leaves it. It is an error if a second --fix changes that.
func (a attempt) edit(ctx context.Context, script string) (string, error) {
	for round := range 2 {
		if _, err := a.runScript(ctx, "edited.sql", script, "doctor", "--fix"); err != nil {
			return "", err
		}
		edited, err := os.ReadFile(filepath.Join(a.dir, "edited.sql"))
		if err != nil {
			return "", err
		}
		if round > 0 && string(edited) != script {
			return "", fmt.Errorf("a second --fix changes\n%s\ninto\n%s", script, edited)
		}
		script = string(edited)
	}
	return script, nil
}

// apply runs a script, and returns what the table then holds.
func (a attempt) apply(ctx context.Context, script string) ([][]string, error) {
	if _, err := a.runScript(ctx, "fixed.sql", script, "--db", "t.db"); err != nil {
		return nil, err
	}
	query := "SELECT " + nameList(a.table.columns) + " FROM t;"
	output, err := a.runScript(ctx, "read.sql", query, "--db", "t.db", "--format", "jsonl")
	if err != nil {
		return nil, err
	}
	var loaded [][]string
	for line := range bytes.Lines(output) {
		row, err := canonicalRow(line, a.table.columns)
		if err != nil {
			return nil, err
		}
		loaded = append(loaded, row)
	}
	return loaded, nil
}

// runScript returns the standard output. A failed load is an outcome like any other, but a crash is an error.
func (a attempt) runScript(ctx context.Context, name, sql string, args ...string) ([]byte, error) {
	if err := os.WriteFile(filepath.Join(a.dir, name), []byte(sql), 0o600); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	args = append(args, "--dialect", a.vendor.dialect, "--mount", a.vendor.location+"="+dataFolder, name)
	process := exec.CommandContext(ctx, a.binary, args...)
	process.Dir = a.dir
	output, err := process.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if exit.ExitCode() == 1 || exit.ExitCode() == 3 {
			return output, nil
		}
		return nil, fmt.Errorf("copyinto %s: %w: %s", strings.Join(args, " "), err, exit.Stderr)
	}
	return output, err
}

func canonicalRow(line []byte, columns []column) ([]string, error) {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(line, &object); err != nil {
		return nil, fmt.Errorf("the row %q: %w", line, err)
	}
	row := make([]string, len(columns))
	for name, raw := range object {
		i := slices.IndexFunc(columns, func(c column) bool { return strings.EqualFold(c.name, name) })
		if i < 0 {
			return nil, fmt.Errorf("the row %q has a column that was not asked for", line)
		}
		row[i] = canonicalValue(raw, columns[i].kind)
	}
	return row, nil
}

var literals = map[string]string{"null": nullMark, "true": "1", "false": "0"}

func canonicalValue(raw json.RawMessage, k kind) string {
	if text, ok := literals[string(raw)]; ok {
		return text
	}
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(raw) // a number
	}
	if k != moment {
		return text
	}
	whole, fraction, _ := strings.Cut(strings.Replace(text, "T", " ", 1), ".")
	if strings.Trim(fraction, "0") == "" {
		return whole
	}
	return text
}

// difference compares rows as multisets.
func difference(loaded, truth [][]string) (wrong, missing []string) {
	const between = " ¦ "
	wanted := map[string]int{}
	for _, row := range truth {
		wanted[strings.Join(row, between)]++
	}
	for _, row := range loaded {
		text := strings.Join(row, between)
		if wanted[text] == 0 {
			wrong = append(wrong, text)
			continue
		}
		wanted[text]--
	}
	for _, row := range truth {
		text := strings.Join(row, between)
		if wanted[text] > 0 {
			missing = append(missing, text)
		}
	}
	return wrong, missing
}
