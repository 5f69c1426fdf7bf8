package script

import (
	"strconv"

	"copyinto/grammar/diag"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

func (in *Interpreter) integer(n int64) scope.Datum {
	return scope.Datum{Type: types.Of(in.dialect()).Int, Value: value.OfInt(n)}
}

func (in *Interpreter) text(s string) scope.Datum {
	return scope.Datum{Type: types.Of(in.dialect()).Text, Value: value.OfText(s)}
}

// systemValue answers T-SQL's @@ names.
func (in *Interpreter) systemValue(name string) (scope.Datum, bool) {
	switch name {
	case "@@ROWCOUNT":
		return in.integer(in.rowCount), true
	case "@@ERROR":
		if in.lastError != 0 {
			in.consulted = in.lastFailure
		}
		return in.integer(int64(in.lastError)), true
	case "@@TRANCOUNT":
		return in.integer(int64(in.transactionDepth())), true
	case "@@FETCH_STATUS":
		return in.integer(int64(in.fetchStatus)), true
	case "@@CURSOR_ROWS":
		return in.integer(int64(in.cursorRows)), true
	case "@@NESTLEVEL":
		return in.integer(int64(in.s.Scope.Frame)), true
	case "@@DATEFIRST":
		const sunday = 7
		return in.integer(int64((in.s.Scope.Settings.FirstWeekday+sunday-1)%sunday + 1)), true
	case "@@SPID":
		const firstUserSession = 51
		return in.integer(firstUserSession), true
	case "@@PROCID":
		return in.integer(in.frame.object), true
	case "@@IDENTITY":
		return scope.Datum{Type: types.Decimal(in.dialect(), types.MaxPrecision, 0), Value: in.lastIdentity()}, true
	case "@@LANGUAGE":
		if language := in.s.Scope.Parameters["LANGUAGE"]; language != "" {
			return in.text(language), true
		}
		return in.text("us_english"), true
	case "@@SERVERNAME", "@@SERVICENAME":
		return in.text("copyinto"), true
	case "@@VERSION":
		return in.text("copyinto, in the " + in.dialect().String() + " dialect"), true
	}
	return scope.Datum{}, false
}

// lastIdentity is the latest identity value of any frame. The database holds only the running frame's.
func (in *Interpreter) lastIdentity() value.Value {
	if own := in.s.DB.LastIdentity; own != in.identity.frameHad {
		return own
	}
	return in.identity.latest
}

// scopeIdentity gives a new frame its own SCOPE_IDENTITY, and returns what gives the caller's back.
func (in *Interpreter) scopeIdentity() (restore func()) {
	db := in.s.DB
	switchTo := func(own value.Value) {
		in.identity.latest = in.lastIdentity()
		in.identity.frameHad, db.LastIdentity = own, own
	}
	outer := db.LastIdentity
	switchTo(value.Null)
	return func() { switchTo(outer) }
}

// scriptingValue answers the names that every Snowflake block has.
func (in *Interpreter) scriptingValue(name string) (scope.Datum, bool) {
	wording := diag.Wording{State: "00000"}
	if f := in.handled(); f != nil {
		wording = f.err.In(in.dialect())
		if f.exception != nil {
			wording.Text = f.exception.exception.message
		}
	}
	switch name {
	case "SQLCODE":
		return in.integer(int64(wording.Code)), true
	case "SQLERRM":
		return in.text(wording.Text), true
	case "SQLSTATE":
		return in.text(wording.State), true
	case "SQLID":
		return in.text(in.s.QueryID), true
	case "SQLROWCOUNT", "ACTIVITY_COUNT":
		return in.integer(in.rowCount), true
	case "SQLFOUND", "SQLNOTFOUND":
		holds := in.rowCount > 0 == (name == "SQLFOUND")
		return scope.Datum{Type: types.Of(in.dialect()).Boolean, Value: value.OfBool(holds)}, true
	}
	return scope.Datum{}, false
}

// provideFacts answers the functions that ask about the interpreter's state.
func (in *Interpreter) provideFacts() {
	provide := func(name string, answer func() value.Value) {
		in.s.Scope.Provide(name, func([]value.Value) (value.Value, error) { return answer(), nil })
	}
	aboutError := func(name string, answer func(*diag.Error, diag.Wording) value.Value) {
		provide(name, func() value.Value {
			f := in.handled()
			if f == nil {
				return value.Null
			}
			return answer(f.err, f.err.In(in.dialect()))
		})
	}
	aboutError("ERROR_NUMBER", func(_ *diag.Error, w diag.Wording) value.Value {
		return value.OfInt(int64(errorNumber(w)))
	})
	aboutError("ERROR_SEVERITY", func(_ *diag.Error, w diag.Wording) value.Value { return value.OfInt(int64(w.Level)) })
	aboutError("ERROR_MESSAGE", func(_ *diag.Error, w diag.Wording) value.Value { return value.OfText(w.Text) })
	aboutError("ERROR_LINE", func(e *diag.Error, _ diag.Wording) value.Value {
		return value.OfInt(int64(e.Position().Line))
	})
	aboutError("ERROR_STATE", func(_ *diag.Error, w diag.Wording) value.Value {
		state, err := strconv.ParseInt(w.State, 10, 32)
		if err != nil {
			state = 1
		}
		return value.OfInt(state)
	})
	aboutError("ERROR_PROCEDURE", func(e *diag.Error, _ diag.Wording) value.Value {
		return value.TextOrNull(e.Procedure)
	})
	in.s.Scope.Provide("CURSOR_STATUS", in.cursorStatus)
	provide("ROWCOUNT_BIG", func() value.Value { return value.OfInt(in.rowCount) })
	provide("XACT_STATE", func() value.Value {
		if in.doomed {
			return value.OfInt(-1)
		}
		return value.OfBool(in.transactionDepth() > 0)
	})
}
