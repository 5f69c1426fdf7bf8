package golden

import (
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"copyinto/grammar/diag"
)

// RunAll runs tests in parallel, and returns their outcomes in the order given.
func (r Runner) RunAll(ctx context.Context, paths []string) []Outcome {
	outcomes := make([]Outcome, len(paths))
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0)) // tests spend much of their time waiting for the disk
	for i, path := range paths {
		group.Go(func() error {
			outcomes[i] = r.Run(ctx, path)
			return nil
		})
	}
	_ = group.Wait() // failures are in the outcomes
	return outcomes
}

// Report prints the failures, the updates and the totals. It returns the number of failures.
func Report(w io.Writer, outcomes []Outcome) int {
	failed := 0
	for _, o := range outcomes {
		path := diag.Escape(o.Path)
		if o.Failing {
			fmt.Fprintf(w, "updated %s, which now expects a run to fail\n", path)
		} else if o.Updated {
			fmt.Fprintf(w, "updated %s\n", path)
		}
		if o.Failure != "" {
			failed++
			fmt.Fprintf(w, "FAIL %s\n    %s\n", path, strings.ReplaceAll(diag.EscapeLines(o.Failure), "\n", "\n    "))
		}
	}
	fmt.Fprintf(w, "%d passed, %d failed\n", len(outcomes)-failed, failed)
	return failed
}

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string `xml:"name,attr"`
	Class   string `xml:"classname,attr"`
	Seconds string `xml:"time,attr"`
	Failure string `xml:"failure,omitempty"`
}

// JUnit renders outcomes as the XML that CI systems read.
func JUnit(outcomes []Outcome) ([]byte, error) {
	suite := junitSuite{Name: "copyinto", Tests: len(outcomes)}
	for _, o := range outcomes {
		seconds := fmt.Sprintf("%.3f", o.Elapsed.Seconds())
		suite.Cases = append(suite.Cases, junitCase{o.Path, suite.Name, seconds, o.Failure})
		if o.Failure != "" {
			suite.Failures++
		}
	}
	body, err := xml.MarshalIndent(suite, "", "  ")
	return []byte(xml.Header + string(body) + "\n"), err
}
