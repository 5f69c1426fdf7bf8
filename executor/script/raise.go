package script

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/expr/function"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

const (
	thrownLevel      = 16
	highestUserLevel = 18
	// stopState in RAISERROR makes sqlcmd end the run.
	stopState = 127
)

func (in *Interpreter) raisedError(number, level, state int, reach diag.Reach, text string) *failure {
	kind := &diag.Kind{TSQL: diag.TSQL{Number: number, Level: level, State: state, Text: "{1}", Reach: reach}}
	return &failure{err: kind.New(grammar.Mask(in.dialect(), text)), raised: true}
}

func (in *Interpreter) throw(ctx context.Context, stmt *grammar.Throw) error {
	if stmt.Args == nil {
		f := in.handled()
		f.reach = diag.ReachBatch
		in.transaction.doomReported = in.tries == 0
		return f
	}
	number, err := in.evalInt(ctx, stmt.Args[0])
	if err != nil {
		return err
	}
	text, err := in.evalText(ctx, stmt.Args[1])
	if err != nil {
		return err
	}
	state, err := in.evalInt(ctx, stmt.Args[2])
	if err != nil {
		return err
	}
	if number < userErrorNumber {
		return errThrownNumber.New(strconv.FormatInt(number, 10))
	}
	return in.raisedError(int(number), thrownLevel, int(state), diag.ReachBatch, strings.ReplaceAll(text, "%%", "%"))
}

func (in *Interpreter) raiseError(ctx context.Context, stmt *grammar.RaiseError) error {
	args, err := in.evalAll(ctx, append([]grammar.Expr{stmt.Message}, stmt.Args...))
	if err != nil {
		return err
	}
	if args[0].Type.Kind.IsNumber() {
		return diag.NotSupported.New("RAISERROR with a message number")
	}
	level, err := in.evalInt(ctx, stmt.Severity)
	if err != nil {
		return err
	}
	state, err := in.evalInt(ctx, stmt.State)
	if err != nil {
		return err
	}
	values := make([]value.Value, len(args))
	for i, arg := range args {
		values[i] = arg.Value
	}
	text := function.FormatMessage(values[0].Text(), values[1:])
	switch {
	case level <= lastNoticeLevel:
		in.s.Out.Print(text)
		return nil
	case level > highestUserLevel && !strings.Contains(strings.Join(stmt.With, " "), "LOG"):
		return errSevereWithoutLog.New()
	}
	f := in.raisedError(userErrorNumber, int(level), int(state), diag.ReachStatement, text)
	f.final = level > highestUserLevel+1 || state == stopState && in.tries == 0
	return f
}

// exception is what a Snowflake block declares, to raise and to catch.
type exception struct {
	code    int
	message string
}

func (in *Interpreter) declareException(ctx context.Context, d *grammar.Declaration) (*exception, error) {
	const lowest, highest = -20999, -20000
	if d.Exception == nil {
		return &exception{code: highest}, nil
	}
	code, err := in.evalInt(ctx, d.Exception[0])
	if err != nil {
		return nil, err
	}
	if code < lowest || code > highest {
		return nil, errExceptionCode.New(strconv.FormatInt(code, 10)).At(d.Exception[0].Span())
	}
	message, err := in.evalText(ctx, d.Exception[1])
	return &exception{int(code), message}, err
}

func (in *Interpreter) raise(stmt *grammar.Raise) error {
	if stmt.Name == nil {
		if f := in.handled(); f != nil {
			return f
		}
		return errNothingToRaise.New()
	}
	v := in.frame.find(stmt.Name.Text)
	if v == nil || v.exception == nil {
		return errNoException.New(stmt.Name.Folded()).At(stmt.Name.Span())
	}
	text := uncaught + "'{1}' on line {line} at position {position}"
	if v.exception.message != "" {
		text += " : {2}"
	}
	kind := &diag.Kind{Snowflake: diag.Snowflake{Code: v.exception.code, State: "P0001", Text: text}}
	return &failure{err: kind.New(stmt.Name.Folded(), v.exception.message), raised: true, exception: v}
}

func (in *Interpreter) print(ctx context.Context, stmt *grammar.Print) error {
	d, err := in.eval(ctx, stmt.Value)
	if err != nil {
		return err
	}
	var text string
	if d.Type.Kind == value.Binary && !d.Value.IsNull() {
		text = fmt.Sprintf("0x%X", d.Value.Text())
	} else if text, err = in.values.textOf(d); err != nil {
		return err
	}
	in.s.Out.Print(grammar.Mask(in.dialect(), text)) // scripts print the statements that they build
	in.rowCount = 0
	return nil
}

func (in *Interpreter) wait(ctx context.Context, stmt *grammar.WaitFor) error {
	if stmt.Kind != "DELAY" {
		return diag.NotSupported.New("WAITFOR " + stmt.Kind)
	}
	d, err := in.evalAs(ctx, stmt.Value, types.Of(in.dialect()).Time)
	if err != nil || d.Value.IsNull() {
		return err
	}
	clock, err := time.Parse(time.TimeOnly, d.Value.Text())
	if err != nil {
		return err
	}
	select {
	case <-time.After(clock.Sub(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC))):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
