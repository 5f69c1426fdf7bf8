package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

const (
	bulkCopyName = "serve: a bulk copy over TDS"
	freebcp      = "freebcp"
)

// copyTiming is one bulk copy. Whichever side has spent more time on the processor has set the pace.
type copyTiming struct {
	timing
	client, server time.Duration
}

// bulkCopies prints the table of freebcp's loads through the server.
func (m machine) bulkCopies(keep string, scale float64) error {
	if _, err := exec.LookPath(freebcp); err != nil {
		fmt.Println("\nThe bulk copies are left out, since freebcp is not on PATH (conda-forge has freetds).")
		return nil
	}
	fmt.Println("\n| freebcp over TDS | Time | Client's CPU | Server's CPU | Server's peak MB |\n|---|--:|--:|--:|--:|")
	for _, millions := range []int{1, 4} {
		input := shape{rows: max(1, int(float64(millions)*1e6*scale)), columns: repeated(1, integer, word, price, date)}
		input.name = strconv.Itoa(input.rows) + " rows"
		d, err := m.input(input, keep)
		if err != nil {
			return err
		}
		for _, batch := range []int{input.rows, 1000} {
			runs := make([]copyTiming, m.runs)
			for i := range runs {
				if runs[i], err = m.bulkCopy(d, batch); err != nil {
					return fmt.Errorf("%s: %w", bulkCopyName, err)
				}
			}
			slices.SortFunc(runs, func(a, b copyTiming) int { return cmp.Compare(a.elapsed, b.elapsed) })
			t := runs[len(runs)/2]
			fmt.Printf("| %s, %d to a batch | %.2f s | %.2f s | %.2f s | %d |\n",
				input.name, batch, t.elapsed.Seconds(), t.client.Seconds(), t.server.Seconds(), t.peakMB)
		}
	}
	return nil
}

func (m machine) bulkCopy(d *dataset, batch int) (t copyTiming, err error) {
	dir, err := os.MkdirTemp(m.scratch, "run-")
	if err != nil {
		return t, err
	}
	defer os.RemoveAll(dir)
	var stderr bytes.Buffer
	process := exec.Command(m.binary, "serve", "--tds", "0", "--dialect", "sqlserver", "--db", db, "-c", d.tsqlTable())
	process.Dir, process.Stderr = dir, &stderr
	announced, err := process.StdoutPipe()
	if err != nil {
		return t, err
	}
	resetPeakMemory()
	if err := process.Start(); err != nil {
		return t, err
	}
	t, err = sendFile(announced, d.files[0], batch)
	if err := errors.Join(err, process.Process.Signal(os.Interrupt), process.Wait()); err != nil {
		return t, fmt.Errorf("%w: %.2000s", err, &stderr)
	}
	t.server, t.peakMB = processorTime(process), peakMB(process.ProcessState)
	count := script(sqlite, "SELECT count(*), sum(c1) FROM t;")
	if _, err := m.execute(count, dir); err != nil {
		return t, err
	}
	found, err := os.ReadFile(filepath.Join(dir, "stdout"))
	if err == nil && string(bytes.TrimSpace(found)) != d.answer() {
		return t, fmt.Errorf("the table holds %q, not %q", found, d.answer())
	}
	return t, err
}

func sendFile(announced io.Reader, file string, batch int) (t copyTiming, err error) {
	var line struct {
		Password string
		TDS      struct{ Port int }
	}
	if err := json.NewDecoder(announced).Decode(&line); err != nil {
		return t, err
	}
	client := exec.Command(freebcp, "t", "in", file, "-c", "-t", ",", "-b", strconv.Itoa(batch),
		"-S", "127.0.0.1:"+strconv.Itoa(line.TDS.Port), "-U", "sa", "-P", line.Password)
	started := time.Now()
	if output, err := client.CombinedOutput(); err != nil {
		return t, fmt.Errorf("%s: %w: %.2000s", freebcp, err, output)
	}
	t.elapsed, t.client = time.Since(started), processorTime(client)
	return t, nil
}

func processorTime(ended *exec.Cmd) time.Duration {
	return ended.ProcessState.UserTime() + ended.ProcessState.SystemTime()
}
