package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"time"

	"copyinto/repl/server/snowflake/snowflaketest"
)

const serveName = "serve: Snowflake's protocol"

// server is a `copyinto serve` with one client, which is no real driver and so costs next to nothing.
type server struct {
	*snowflaketest.Client
	process *exec.Cmd
	stderr  bytes.Buffer
	// ready is how long it took to say where it listens.
	ready time.Duration
}

// serving runs work against a new server and database, and gives the time that work says, and the server's peak.
// The driver's name decides the format of results.
func (m machine) serving(d *dataset, driver string, work func(*server) (time.Duration, error)) (timing, error) {
	dir, err := os.MkdirTemp(m.scratch, "run-")
	if err != nil {
		return timing{}, err
	}
	defer os.RemoveAll(dir)
	s := &server{process: exec.Command(m.binary, "serve", "--db", db, "--mount", "@s="+d.dir)}
	s.process.Dir, s.process.Stderr = dir, &s.stderr
	announced, err := s.process.StdoutPipe()
	if err != nil {
		return timing{}, err
	}
	resetPeakMemory()
	started := time.Now()
	if err := s.process.Start(); err != nil {
		return timing{}, err
	}
	var elapsed time.Duration
	if err = s.logIn(announced, started, driver); err == nil {
		elapsed, err = work(s)
	}
	if err := errors.Join(err, s.process.Process.Signal(os.Interrupt), s.process.Wait()); err != nil {
		return timing{}, fmt.Errorf("%w: %.2000s", err, &s.stderr)
	}
	return timing{elapsed: elapsed, peakMB: peakMB(s.process.ProcessState)}, nil
}

func (s *server) logIn(announced io.Reader, started time.Time, driver string) error {
	text, err := bufio.NewReader(announced).ReadBytes('\n')
	s.ready = time.Since(started)
	var line struct {
		Password  string
		Snowflake struct{ URL string }
	}
	if err := errors.Join(err, json.Unmarshal(text, &line)); err != nil {
		return err
	}
	s.Client = snowflaketest.New(line.Snowflake.URL)
	return s.LogIn(context.Background(), line.Password, driver)
}

// expect runs a statement whose result comes in JSON.
func (s *server) expect(sql, want string) error {
	reply, err := s.Run(context.Background(), sql)
	if err == nil && reply.Text() != want {
		return fmt.Errorf("%s gave %s, not %s", sql, reply.Text(), want)
	}
	return err
}

// load times all from the server's start to the end of a COPY, as the command line's run is timed.
func (s *server) load(d *dataset) (time.Duration, error) {
	started := time.Now()
	err := s.expect(d.snowflakeTable(), "Table T successfully created.")
	if err == nil {
		_, err = s.Run(context.Background(), "COPY INTO t FROM @s "+d.snowflakeFormat())
	}
	elapsed := s.ready + time.Since(started)
	return elapsed, errors.Join(err, s.expect("SELECT count(*), sum(c1) FROM t", d.answer()))
}

// roundTrip is the median time of a trivial query, the client's part included.
func (s *server) roundTrip() (time.Duration, error) {
	times := make([]time.Duration, 2000)
	for i := range times {
		started := time.Now()
		reply, err := s.Run(context.Background(), "SELECT 1")
		if err != nil || reply.Data.Total != 1 {
			return 0, errors.Join(err, errors.New("SELECT 1 gave no row"))
		}
		times[i] = time.Since(started)
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}

// stream times the reading of a table of so many rows, to the end of its last chunk.
func (s *server) stream(count int) (time.Duration, error) {
	const create = `CREATE TABLE t AS SELECT n, 'row ' || n AS note, (n / 100)::NUMBER(12,2) AS price,
		'2024-02-29'::DATE AS day FROM (SELECT SEQ8() AS n FROM TABLE(GENERATOR(ROWCOUNT => 100000)))`
	_, err := s.Run(context.Background(), create)
	if err == nil {
		more := "INSERT INTO t SELECT t.* FROM TABLE(GENERATOR(ROWCOUNT => %d)), t"
		_, err = s.Run(context.Background(), fmt.Sprintf(more, count/100_000-1))
	}
	if err != nil {
		return 0, err
	}
	started := time.Now()
	reply, err := s.Run(context.Background(), "SELECT * FROM t")
	if err != nil {
		return 0, err
	}
	if reply.Data.Total != int64(count) {
		return 0, fmt.Errorf("the query gave %d rows, not %d", reply.Data.Total, count)
	}
	for _, chunk := range reply.Data.Chunks {
		err = errors.Join(err, s.Send(context.Background(), http.MethodGet, chunk.URL, nil, io.Discard))
	}
	return time.Since(started), err
}

// serve prints the table of the server's costs.
func (m machine) serve(keep string, scale float64) error {
	input := mixed
	input.rows = max(1, int(float64(input.rows)*scale))
	d, err := m.input(input, keep)
	if err != nil {
		return err
	}
	through := func(driver string, work func(*server) (time.Duration, error)) func() (timing, error) {
		return func() (timing, error) { return m.serving(d, driver, work) }
	}
	streaming := func(driver string, count int) func() (timing, error) {
		return through(driver, func(s *server) (time.Duration, error) { return s.stream(count) })
	}
	loading := func(s *server) (time.Duration, error) { return s.load(d) }
	starting := func(s *server) (time.Duration, error) { return s.ready, nil }
	const python, million = "PythonConnector", 1_000_000
	lines := []struct {
		work    string
		measure func() (timing, error)
		times   []time.Duration
		peakMB  int64
	}{
		{work: "COPY of " + d.name + ", on the command line", measure: func() (timing, error) {
			return m.attempt(d.loading(d.snowflakeCopy("")))
		}},
		{work: "the same through the server", measure: through("", loading)},
		{work: "start, until ready", measure: through("", starting)},
		{work: "`SELECT 1`, there and back, in JSON", measure: through("", (*server).roundTrip)},
		{work: "the same in Arrow", measure: through(python, (*server).roundTrip)},
		{work: "1,000,000 rows out, in JSON", measure: streaming("", million)},
		{work: "the same in Arrow", measure: streaming(python, million)},
		{work: "4,000,000 rows out, in Arrow", measure: streaming(python, 4*million)},
	}
	for range m.runs {
		for i := range lines {
			line := &lines[i]
			t, err := line.measure()
			if err != nil {
				return fmt.Errorf("%s: %w", line.work, err)
			}
			line.times, line.peakMB = append(line.times, t.elapsed), max(line.peakMB, t.peakMB)
		}
	}
	fmt.Println("\n| Snowflake's protocol | Time | Peak MB |\n|---|--:|--:|")
	for _, line := range lines {
		slices.Sort(line.times)
		fmt.Printf("| %s | %.2f ms | %d |\n", line.work, line.times[len(line.times)/2].Seconds()*1000, line.peakMB)
	}
	return nil
}
