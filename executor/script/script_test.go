package script_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"copyinto/executor"
	"copyinto/executor/session"
	"copyinto/grammar/dialect"
	"copyinto/grammar/must"
)

// printer keeps what PRINT shows. The scripts here show nothing else.
type printer struct {
	session.Silence
	lines []string
}

func (p *printer) Print(text string) { p.lines = append(p.lines, text) }

func open(t *testing.T, d dialect.Dialect, clock func() time.Time) (*executor.Session, *printer) {
	out := &printer{}
	db := must.Get(executor.Open(t.Context(), "", executor.Config{Clock: clock}))
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return must.Get(db.NewSession(d)), out
}

func TestCancellingStopsAnEndlessLoopThatCatchesEverything(t *testing.T) {
	for d, text := range map[dialect.Dialect]string{
		dialect.SQLServer: "WHILE 1 = 1 BEGIN TRY again: IF 1 = 1 GOTO again END TRY BEGIN CATCH END CATCH",
		dialect.Snowflake: "BEGIN LOOP BEGIN WHILE (TRUE) DO NULL; END WHILE; EXCEPTION WHEN OTHER THEN NULL; END; END LOOP; END",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		turns := 0
		e, out := open(t, d, func() time.Time {
			turns++
			if turns == 100 {
				cancel()
			}
			return time.Now()
		})
		e.Interpreter.KeepGoing = true
		if err := e.Run(ctx, executor.SQL(text), nil, out); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", d, err)
		}
		cancel()
	}
}

func TestLongBatchIsCheckedWholeBeforeItRuns(t *testing.T) {
	e, out := open(t, dialect.SQLServer, time.Now)
	text := "DECLARE @n INT = 0 PRINT 'start'" + strings.Repeat(" SET @n += 1 /*"+strings.Repeat(" ", 2000)+"*/", 1000)
	err := e.Run(t.Context(), executor.SQL(text+" PRINT @m"), nil, out)
	if err == nil || out.lines != nil {
		t.Errorf("with an undeclared variable: %v, %q", err, out.lines)
	}
	err = e.Run(t.Context(), executor.SQL(text+" PRINT @n RETURN PRINT 0"), nil, out)
	if err != nil || strings.Join(out.lines, " ") != "start 1000" {
		t.Errorf("got %v, %q", err, out.lines)
	}
}

func TestShellKeepsVariablesBetweenEntries(t *testing.T) {
	e, out := open(t, dialect.SQLServer, time.Now)
	e.Interpreter.Interactive = true
	for _, text := range []string{"DECLARE @n INT = 1", "PRINT @n", "DECLARE @n CHAR = 'x'", "PRINT @n"} {
		if err := e.Run(t.Context(), executor.SQL(text), nil, out); err != nil {
			t.Fatal(err)
		}
	}
	if got := strings.Join(out.lines, " "); got != "1 x" {
		t.Errorf("got %q", got)
	}
}
