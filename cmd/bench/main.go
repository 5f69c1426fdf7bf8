// Command bench times whole copyinto processes beside sqlite3 and duckdb from PATH,
// checks that each did the work, and prints the ratios as a Markdown table. It then scores the doctor.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"copyinto/cmd/bench/recovery"
)

func main() {
	binary := flag.String("copyinto", "bin/copyinto", "the `program` to time")
	only := flag.String("only", "", "run the contests whose name matches this `regexp`")
	scale := flag.Float64("scale", 1, "size of the large inputs: 1 is about 200 MB, 10 about 2 GB")
	runs := flag.Int("runs", 3, "runs of each program; the median is reported")
	keep := flag.String("keep", "", "leave the inputs in this `folder`, for profiling")
	alone := flag.Bool("alone", false, "time copyinto only")
	xmlFile := flag.String("tokenise", "", "only read this `file` with encoding/xml, as one of the contests does")
	var trial recovery.Trial
	flag.IntVar(&trial.Cases, "cases", 1000, "cases of the recovery score")
	flag.Uint64Var(&trial.Seed, "seed", 1, "draws other cases for the recovery score")
	flag.Func("habit", "score only the cases whose vendor or habits match this `regexp`",
		func(text string) (err error) {
			trial.Only, err = regexp.Compile(text)
			return err
		})
	flag.Parse()
	var err error
	if *xmlFile != "" {
		err = tokenise(*xmlFile)
	} else {
		err = run(machine{binary: *binary, runs: *runs, alone: *alone}, trial, *only, *keep, *scale)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(m machine, trial recovery.Trial, only, keep string, scale float64) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if m.binary, err = filepath.Abs(m.binary); err != nil {
		return err
	}
	if err := printVersions(m.binary); err != nil {
		return err
	}
	if m.scratch, err = os.MkdirTemp("", "copyinto-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(m.scratch)

	fmt.Println("| Work | Input | copyinto | Peak MB | sqlite3 | Ratio | DuckDB | Ratio |\n|---|---|--:|--:|--:|--:|--:|--:|")
	var data *dataset
	var failures []error
	for _, c := range contests(scale) {
		if !chosen.MatchString(c.name()) {
			continue
		}
		if data == nil || data.name != c.shape.name {
			if data, err = m.input(c.shape, keep); err != nil {
				return err
			}
		}
		timings, err := m.race(slices.DeleteFunc(c.contestants(data), func(k contestant) bool {
			return m.alone && k.run.program == sqlite || (m.alone || c.shape.withoutDuckDB) && k.run.program == duckdb
		}))
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.name(), err))
			continue
		}
		ours := cmp.Or(timings[copyinto], timings[tokeniser])
		fmt.Printf("| %s | %s | %.3f s | %d | %s | %s |\n", c.work, c.shape.name, ours.elapsed.Seconds(), ours.peakMB,
			ours.beside(timings[sqlite]), ours.beside(timings[duckdb]))
	}
	if chosen.MatchString(serveName) {
		failures = append(failures, m.serve(keep, scale))
	}
	if chosen.MatchString(bulkCopyName) {
		failures = append(failures, m.bulkCopies(keep, scale))
	}
	if chosen.MatchString(scoreName) {
		failures = append(failures, m.score(trial, keep))
	}
	return errors.Join(failures...)
}

// input writes a shape's files in place of the last shape's, so that disk use stays at one input.
func (m machine) input(s shape, keep string) (*dataset, error) {
	dir := filepath.Join(m.scratch, "input")
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	if keep == "" {
		return generate(s, dir)
	}
	dir, err := filepath.Abs(filepath.Join(keep, regexp.MustCompile(`\W+`).ReplaceAllString(s.name, "-")))
	if err != nil {
		return nil, err
	}
	return generate(s, dir)
}

// beside gives a peer's two cells: its time, and how many times as fast copyinto was.
func (t timing) beside(peer timing) string {
	if peer.elapsed == 0 {
		return "|"
	}
	return fmt.Sprintf("%.3f s | %.2fx", peer.elapsed.Seconds(), peer.elapsed.Seconds()/t.elapsed.Seconds())
}

func printVersions(binary string) error {
	for _, program := range []string{binary, sqlite, duckdb} {
		output, err := exec.Command(program, "--version").Output()
		if err != nil {
			return fmt.Errorf("%s must be installed (conda-forge has sqlite and duckdb-cli): %w", program, err)
		}
		fmt.Printf("%s: %.40s\n", filepath.Base(program), strings.TrimSpace(string(output)))
	}
	fmt.Printf("%s/%s, %d cores\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	return nil
}
