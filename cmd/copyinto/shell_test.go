//go:build unix

package main

import (
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"copyinto/grammar/must"
)

const (
	keyUp    = "\x1b[A"
	keyCtrlC = "\x03"
	keyCtrlD = "\x04"
)

// terminal is a shell behind a pseudo-terminal.
type terminal struct {
	*workplace
	shell *process
	keys  *os.File
	mu    sync.Mutex
	// unread is what the shell has written since the last text that was waited for.
	unread string
}

func (w *workplace) openShell(args ...string) *terminal {
	term := &terminal{workplace: w, shell: w.command(args...)}
	term.shell.Stdout, term.shell.Stderr = nil, nil
	var err error
	term.keys, err = pty.StartWithSize(term.shell.Cmd, &pty.Winsize{Rows: 40, Cols: 200})
	must.Do(err)
	w.Cleanup(func() {
		if w.Failed() {
			term.mu.Lock()
			defer term.mu.Unlock()
			w.Logf("on the screen: %q", term.unread)
		}
		_ = term.keys.Close()
	})
	go func() {
		buffer := make([]byte, 4096)
		for n, err := term.keys.Read(buffer); err == nil; n, err = term.keys.Read(buffer) {
			term.mu.Lock()
			term.unread += string(buffer[:n])
			term.mu.Unlock()
		}
	}()
	return term
}

// press types keys, then waits for each text in turn.
func (t *terminal) press(keys string, texts ...string) {
	t.Helper()
	_, err := t.keys.WriteString(keys)
	must.Do(err)
	for _, text := range texts {
		t.await(text, func() bool {
			t.mu.Lock()
			defer t.mu.Unlock()
			_, rest, found := strings.Cut(t.unread, text)
			if found {
				t.unread = rest
			}
			return found
		})
	}
}

func TestShell(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("orders.csv", "id,amount\n1,20\n")
	const prompt = "snowflake> "

	term := w.openShell()
	term.press("", "This database is temporary", prompt)
	term.press("CREATE TABLE orders ( -- a comment\r", "-> ")
	term.press("id INT, amount INT);\r", "successfully created", prompt)
	term.press("SELECT 'unfinished\r", "'> ")
	term.press(keyCtrlC, prompt)

	term.press("COPY INTO ord\t", "ORDERS")
	term.press(" FROM 'ord\t", "orders.csv")
	term.press("';\r", "Numeric value 'id' is not recognized", "SKIP_HEADER = 1", prompt)
	term.press(".wh\t\r", "Proven on", prompt)
	term.press("COPY INTO orders FROM 'orders.csv' FILE_FORMAT = (skip_hea\t", "skip_header")
	term.press(" = 1);\r", "1 row loaded", prompt)
	term.press("SELECT 1 + (SELECT 0 FROM orders) + amo\t", "AMOUNT")
	term.press(" * 2 FROM orders;\r", " 41 |", prompt)
	term.press("CREATE STAGE s URL = 's3://b' CREDENTIALS = (AWS_KEY_ID = 'id' AWS_SECRET_KEY = 'hunter2');\r", "successfully created", prompt)
	term.press("SELECT 6 *\r", "-> ")
	term.press("7;\r", " 42 |", prompt)
	term.press(keyCtrlD)
	w.expect(term.shell, 0)
	w.expectNoTemporaryFiles()

	history := must.Get(os.ReadFile(w.path(".copyinto_history")))
	text := string(history)
	if strings.Contains(text, "hunter2") || !strings.Contains(text, "CREATE STAGE") ||
		strings.Contains(text, "comment") {
		t.Errorf("history:\n%s", text)
	}
	term = w.openShell()
	term.press("", prompt)
	term.press(keyUp+"\r", " 42 |", prompt)
	term.press("DECLARE @n int = 5\r", "-> ")
	term.press("PRINT @n + 1\r", "-> ")
	term.press("GO\r", "6\r\n", "sqlserver> ")
	term.press(".quit\r")
	w.expect(term.shell, 0)
}

func TestCtrlCCancelsALoadAndKeepsTheShell(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.writeEndlessStage()
	term := w.openShell("--mount", "@s=stage")
	term.press("", "snowflake> ")
	term.press(createNumbered+" BEGIN; INSERT INTO t VALUES (1, 'kept');\r", "snowflake*> ")
	term.press("COPY INTO t FROM @s;\r", "%") // the progress bar
	term.press(keyCtrlC, "was stopped, and changed nothing", "the transaction is still open", "snowflake*> ")
	term.press("SELECT 'rows: ' || COUNT(*) FROM t;\r", "rows: 1 ", "snowflake*> ")
	term.press(keyCtrlD)
	w.expect(term.shell, 0)
	w.expectNoTemporaryFiles()
}
