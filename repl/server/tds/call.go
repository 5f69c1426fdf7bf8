package tds

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"copyinto/executor"
	"copyinto/executor/format/tabular"
	"copyinto/executor/script"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

const (
	nextCall      = 0xFF
	mostArguments = 2100
)

// numberedProcedures may be called by their numbers.
var numberedProcedures = [...]string{
	1: "sp_cursor", "sp_cursoropen", "sp_cursorprepare", "sp_cursorexecute", "sp_cursorprepexec", "sp_cursorunprepare",
	"sp_cursorfetch", "sp_cursoroption", "sp_cursorclose", "sp_executesql", "sp_prepare", "sp_execute", "sp_prepexec",
	"sp_prepexecrpc", "sp_unprepare",
}

const incorrectCall = "" +
	"The incoming tabular data stream (TDS) remote procedure call (RPC) protocol stream is incorrect. "

var (
	errTooManyArguments = diag.ServerKind(8003, 1, diag.ReachBatch,
		"The incoming request has too many parameters. The server supports a maximum of 2100 parameters. "+
			"Reduce the number of parameters and resend the request.")
	errInvalidArgument = diag.ServerKind(8023, 1, diag.ReachBatch, incorrectCall+
		`Parameter {1} ("{2}"): The supplied value is not a valid instance of data type {3}. `+
		"Check the source data for invalid values. "+
		"An example of an invalid value is data of numeric type with scale greater than precision.")
	errArgumentName = &diag.Kind{Text: "'{1}' is not a name for a parameter"}

	argumentName = regexp.MustCompile(`^@[\pL\pN_@#$]+$`)
)

// call is a remote procedure call.
type call struct {
	procedure string
	args      []argument
}

type argument struct {
	// name is "" for one that goes by its place. ordinal counts from 0 in the message.
	name    string
	ordinal int
	scope.Datum
	isOutput, isDefault bool
}

// readCall reads one of a message's calls.
func readCall(body *tabular.Reader, d dialect.Dialect) (c call, err error) {
	const byNumber = 0xFFFF
	if length := body.Uint(2); length != byNumber {
		c.procedure = tabular.Text(body.Bytes(2 * length))
	} else if number := body.Uint(2); number > 0 && number < len(numberedProcedures) {
		c.procedure = numberedProcedures[number]
	} else {
		body.Fail("no procedure has the number %d", number)
	}
	body.Uint(2) // the options concern plans, and results without descriptions, which the server too ignores
	for body.More() && body.Peek() != nextCall {
		if len(c.args) == mostArguments {
			return c, errTooManyArguments.New()
		}
		arg, err := readArgument(body, d, len(c.args))
		if err != nil {
			return c, err
		}
		c.args = append(c.args, arg)
	}
	if body.More() {
		body.Byte()
	}
	return c, body.Err()
}

func readArgument(body *tabular.Reader, d dialect.Dialect, ordinal int) (arg argument, err error) {
	const output, byDefault = 0x01, 0x02
	arg = argument{name: body.Name(1), ordinal: ordinal}
	status := body.Byte()
	arg.isOutput, arg.isDefault = status&output != 0, status&byDefault != 0
	sent := body.ReadType(d)
	raw, isNull := body.ReadValue(nil, &sent)
	arg.Type = sent.SQL
	if arg.isOutput {
		arg.Type = cmp.Or(sent.Declared(), types.NVarchar(d, 0))
	}
	switch {
	case body.Err() != nil:
		return arg, body.Err()
	case arg.name != "" && !argumentName.MatchString(arg.name):
		return arg, errArgumentName.New(arg.name)
	case isNull:
		return arg, nil
	}
	if arg.Value, err = sent.Decode(raw, new([]byte)); err != nil {
		return arg, errInvalidArgument.New(strconv.Itoa(ordinal+1), arg.name, sent.SQL.Name)
	}
	return arg, nil
}

// runCalls goes on after a call that fails, but not after one that cannot be read.
func (c *connection) runCalls(body *tabular.Reader, r *reply) error {
	r.inCall = true
	for more := true; more; more = body.More() && r.ctx.Err() == nil {
		next, err := readCall(body, c.dialect)
		if tabular.Malformed.Is(err) {
			return err
		}
		r.callFailed = false
		if err != nil {
			r.Failure(diag.From(err))
			r.endProcedure(doneError)
			break
		}
		if !next.is("sp_reset_connection") {
			c.runCall(next, r)
			continue
		}
		if err := c.reset(r); err != nil {
			return err
		}
		r.endProcedure(0)
	}
	return r.end()
}

// returned is what a call gives back beside its results.
type returned struct {
	status  int64
	outputs []argument
}

func (c *connection) runCall(next call, r *reply) {
	back, err := c.dispatch(next, r)
	c.conclude(err, r)
	if err != nil || r.callFailed {
		r.endProcedure(doneError)
		return
	}
	r.release()
	r.out.data = le.AppendUint32(append(r.out.data, tokenReturnStatus), uint32(back.status))
	for _, arg := range back.outputs {
		if err := r.returnValue(arg); err != nil {
			r.Failure(diag.From(err))
		}
	}
	r.endProcedure(0)
}

func (r *reply) returnValue(arg argument) error {
	const ofParameter = 0x01
	sent := tabular.TypeOf(arg.Type, r.login.readsUTF8)
	data := tabular.AppendName(le.AppendUint16(append(r.out.data, tokenReturnValue), uint16(arg.ordinal)), arg.name)
	data, err := sent.Append(appendDescription(append(data, ofParameter), rows.Column{}, &sent), arg.Value)
	if err == nil {
		r.out.data = data
	}
	return err
}

// execute runs a call as an EXEC whose procedure and arguments are variables, so that none is read as SQL.
func (c *connection) execute(next call, r *reply) (back returned, err error) {
	bindings := []script.Binding{
		{Name: "@status", Datum: scope.Datum{Type: types.Int, Value: value.OfInt(0)}},
		{Name: "@procedure", Datum: textArgument(next.procedure).Datum},
	}
	first := len(bindings)
	written := make([]string, len(next.args))
	for i, arg := range next.args {
		variable := "@" + strconv.Itoa(i+1)
		bindings = append(bindings, script.Binding{Name: variable, Datum: arg.Datum})
		written[i] = arg.spell(variable)
	}
	sql := executor.SQL("EXEC @status = @procedure " + strings.Join(written, ", "))
	err = c.session.Logging(next.subject(), r, func(receiver session.Receiver) error {
		return c.session.Session.Run(r.ctx, sql, bindings, receiver)
	})
	back.status = bindings[0].Value.Int()
	for i, arg := range next.args {
		if arg.isOutput {
			arg.Datum = bindings[first+i].Datum
			back.outputs = append(back.outputs, arg)
		}
	}
	return back, err
}

func textArgument(text string) argument {
	return argument{Datum: scope.Datum{Type: types.NVarchar(dialect.SQLServer, 0), Value: value.OfText(text)}}
}

// spell writes the argument, given the variable that holds it.
func (a *argument) spell(variable string) string {
	switch {
	case a.isDefault && !a.isOutput:
		variable = "DEFAULT"
	case a.isOutput:
		variable += " OUTPUT"
	}
	if a.name == "" {
		return variable
	}
	return a.name + " = " + variable
}

// subject is what the log says that a call is about.
func (c call) subject() *diag.Source {
	if c.is("sp_executesql") && len(c.args) > 0 {
		return executor.SQL(c.args[0].Value.Text()).Source
	}
	return executor.SQL("EXEC " + c.procedure).Source
}

// is reports whether the call is of a system procedure.
func (c call) is(name string) bool {
	return strings.TrimPrefix(strings.ToLower(c.procedure), "sys.") == name
}
