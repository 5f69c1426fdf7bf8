package script_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"copyinto/executor"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// printer keeps what PRINT shows. The scripts here show nothing else.
type printer struct {
	session.Output
	lines []string
}

func (p *printer) Print(text string) { p.lines = append(p.lines, text) }

func open(t *testing.T, d dialect.Dialect, clock func() time.Time) (*executor.Executor, *printer) {
	out := &printer{}
	e, err := executor.Open(t.Context(), executor.Config{Out: out, Clock: clock, NewID: uuid.NewString})
	if err == nil {
		err = e.Start(d, "", "")
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	return e, out
}

func TestCancellingStopsAnEndlessLoopThatCatchesEverything(t *testing.T) {
	for d, text := range map[dialect.Dialect]string{
		dialect.SQLServer: "WHILE 1 = 1 BEGIN TRY again: IF 1 = 1 GOTO again END TRY BEGIN CATCH END CATCH",
		dialect.Snowflake: "BEGIN LOOP BEGIN WHILE (TRUE) DO NULL; END WHILE; EXCEPTION WHEN OTHER THEN NULL; END; END LOOP; END",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		turns := 0
		e, _ := open(t, d, func() time.Time {
			turns++
			if turns == 100 {
				cancel()
			}
			return time.Now()
		})
		e.Interpreter.KeepGoing = true
		if err := e.Run(ctx, &diag.Source{Text: text}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", d, err)
		}
		cancel()
	}
}

func TestLongBatchIsCheckedWholeBeforeItRuns(t *testing.T) {
	e, out := open(t, dialect.SQLServer, time.Now)
	text := "DECLARE @n INT = 0 PRINT 'start'" + strings.Repeat(" SET @n += 1 /*"+strings.Repeat(" ", 2000)+"*/", 1000)
	if err := e.Run(t.Context(), &diag.Source{Text: text + " PRINT @m"}); err == nil || out.lines != nil {
		t.Errorf("with an undeclared variable: %v, %q", err, out.lines)
	}
	if err := e.Run(t.Context(), &diag.Source{Text: text + " PRINT @n RETURN PRINT 0"}); err != nil || strings.Join(out.lines, " ") != "start 1000" {
		t.Errorf("got %v, %q", err, out.lines)
	}
}

func TestShellKeepsVariablesBetweenEntries(t *testing.T) {
	e, out := open(t, dialect.SQLServer, time.Now)
	e.Interpreter.Interactive = true
	for _, text := range []string{"DECLARE @n INT = 1", "PRINT @n", "DECLARE @n CHAR = 'x'", "PRINT @n"} {
		if err := e.Run(t.Context(), &diag.Source{Text: text}); err != nil {
			t.Fatal(err)
		}
	}
	if got := strings.Join(out.lines, " "); got != "1 x" {
		t.Errorf("got %q", got)
	}
}
