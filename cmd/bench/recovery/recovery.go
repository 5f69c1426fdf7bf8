// Package recovery scores the doctor. It writes known tables as exporters do, starts from a naive statement, applies
// the doctor's SQL, and compares the table with the truth. It shares no code with the program that it scores.
package recovery

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
)

// Trial says which cases to run.
type Trial struct {
	// Binary is the absolute path of the program.
	Binary string
	Seed   uint64
	Cases  int
	// Only, if set, leaves out the cases whose vendor and habits it does not match.
	Only *regexp.Regexp
	// Edits has doctor --fix write what it can into the script. Otherwise the fixed SQL replaces the load.
	Edits bool
	// Dir gets a folder for each case. Those that were not recovered stay.
	Dir string
}

// Run gives the outcomes in order.
func (t Trial) Run(ctx context.Context) ([]Outcome, error) {
	outcomes := make([]Outcome, t.Cases)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	for number := range t.Cases {
		c := newCase(t.Seed, number)
		if t.Only != nil && !t.Only.MatchString(c.String()) {
			continue
		}
		group.Go(func() (err error) {
			outcomes[number], err = t.runCase(ctx, number, c)
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(outcomes, func(o Outcome) bool { return o.Verdict == "" }), err
}

func (t Trial) runCase(ctx context.Context, number int, c *trialCase) (Outcome, error) {
	dir := filepath.Join(t.Dir, "case"+strconv.Itoa(number))
	if err := os.RemoveAll(dir); err != nil {
		return Outcome{}, err
	}
	outcome, err := attempt{c, t.Binary, dir, t.Edits}.run(ctx)
	if err != nil {
		return outcome, fmt.Errorf("case %d (%s): %w", number, c, err)
	}
	outcome.Number = number
	if outcome.Verdict == Recovered {
		return outcome, os.RemoveAll(dir)
	}
	return outcome, nil
}

func (o Outcome) String() string {
	return fmt.Sprintf("case %d, %s: %s: %s", o.Number, o.Case, o.Verdict, o.Difference)
}

// Count counts the outcomes with a verdict.
func Count(outcomes []Outcome, verdict Verdict) int {
	return countIf(outcomes, func(o Outcome) bool { return o.Verdict == verdict })
}

func countIf(outcomes []Outcome, holds func(Outcome) bool) int {
	count := 0
	for _, o := range outcomes {
		if holds(o) {
			count++
		}
	}
	return count
}

// Report writes a Markdown table of the outcomes, and lists the cases that were not recovered.
func Report(w io.Writer, outcomes []Outcome) {
	fmt.Fprintln(w, `| Recovery | Cases | Recovered | Of those, with no fix | Wrong rows, unnoticed | Wrong rows, "Proven" |`)
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|")
	line := func(name string, part []Outcome) {
		unfixed := countIf(part, func(o Outcome) bool { return o.Verdict == Recovered && !o.Fixed })
		fmt.Fprintf(w, "| %s | %d | %d | %d | %d | %d |\n",
			name, len(part), Count(part, Recovered), unfixed, Count(part, Unnoticed), Count(part, FalseProven))
	}
	for _, v := range vendors {
		isOther := func(o Outcome) bool { return o.Dialect != v.dialect }
		line(v.dialect, slices.DeleteFunc(slices.Clone(outcomes), isOther))
	}
	line("all", outcomes)
	fmt.Fprintln(w)
	for _, o := range outcomes {
		if o.Verdict != Recovered {
			fmt.Fprintln(w, "-", o)
		}
	}
}
