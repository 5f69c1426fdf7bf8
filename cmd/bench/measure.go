package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// timing is one contestant's median time and highest memory.
type timing struct {
	elapsed time.Duration
	peakMB  int64
	// answer is the last line that it printed, if that matters.
	answer string
}

// machine runs commands in scratch folders.
type machine struct {
	binary  string
	scratch string
	runs    int
	// alone leaves out the peers.
	alone bool
}

// race runs the contestants in turn, several times over, so that a slow spell of the machine hits them all.
func (m machine) race(contestants []contestant) (map[string]timing, error) {
	runs := make([][]time.Duration, len(contestants))
	timings := map[string]timing{}
	agreed := ""
	for range m.runs {
		for i, c := range contestants {
			if c.compared {
				c.want = agreed
			}
			t, err := m.attempt(c)
			if err != nil {
				return nil, err
			}
			agreed = t.answer
			runs[i] = append(runs[i], t.elapsed)
			slices.Sort(runs[i])
			t.elapsed, t.peakMB = runs[i][len(runs[i])/2], max(t.peakMB, timings[c.run.program].peakMB)
			timings[c.run.program] = t
		}
	}
	return timings, nil
}

func (m machine) attempt(c contestant) (t timing, err error) {
	dir, err := os.MkdirTemp(m.scratch, "run-")
	if err != nil {
		return t, err
	}
	defer os.RemoveAll(dir)
	for _, setup := range c.setup {
		if _, err := m.execute(setup, dir); err != nil {
			return t, err
		}
	}
	t, err = m.execute(c.run, dir)
	if err == nil && c.check != nil {
		_, err = m.execute(*c.check, dir)
	}
	if err != nil || c.want == "" && !c.compared {
		return t, err
	}
	output, err := os.ReadFile(filepath.Join(dir, "stdout"))
	if err != nil {
		return t, err
	}
	printed := strings.TrimSpace(string(output))
	t.answer = printed[strings.LastIndexByte(printed, '\n')+1:]
	if t.answer == "" || c.want != "" && t.answer != c.want {
		return t, fmt.Errorf("%s left %q, not %q", c.run.program, t.answer, c.want)
	}
	return t, nil
}

// execute times one whole process, with its output going to the file stdout in dir.
func (m machine) execute(c command, dir string) (_ timing, err error) {
	program := c.program
	switch program {
	case copyinto:
		program = m.binary
	case tokeniser:
		program, err = os.Executable()
	}
	if err != nil {
		return timing{}, err
	}
	stdout, err := os.Create(filepath.Join(dir, "stdout"))
	if err != nil {
		return timing{}, err
	}
	defer stdout.Close()
	var stderr bytes.Buffer
	process := exec.Command(program, c.args...)
	process.Dir, process.Stdin, process.Stdout, process.Stderr = dir, strings.NewReader(c.stdin), stdout, &stderr
	resetPeakMemory()
	started := time.Now()
	const foundSomething = 3
	err = process.Run()
	if err != nil && (!c.mayFind || process.ProcessState.ExitCode() != foundSomething) {
		return timing{}, fmt.Errorf("%s: %w: %.2000s", c.program, err, stderr.String())
	}
	return timing{elapsed: time.Since(started), peakMB: peakMB(process.ProcessState)}, nil
}
