package script

import (
	"strconv"

	"copyinto/grammar/diag"
	"copyinto/planner/expr/function"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// systemValue answers T-SQL's @@ names.
func (in *Interpreter) systemValue(name string) (scope.Datum, bool) {
	switch name {
	case "@@ROWCOUNT":
		return in.values.integer(in.rowCount), true
	case "@@ERROR":
		if in.lastError != 0 {
			in.consulted = in.lastFailure
		}
		return in.values.integer(int64(in.lastError)), true
	case "@@TRANCOUNT":
		return in.values.integer(int64(in.transaction.depth())), true
	case "@@FETCH_STATUS":
		return in.values.integer(int64(in.cursors.fetchStatus)), true
	case "@@CURSOR_ROWS":
		return in.values.integer(int64(in.cursors.openedRows)), true
	case "@@NESTLEVEL":
		return in.values.integer(int64(in.s.Scope.Frame)), true
	case "@@DATEFIRST":
		const sunday = 7
		return in.values.integer(int64((in.s.Scope.Settings.FirstWeekday+sunday-1)%sunday + 1)), true
	case "@@SPID":
		return in.values.integer(in.s.ProcessID()), true
	case "@@PROCID":
		return in.values.integer(in.frame.object), true
	case "@@IDENTITY":
		return scope.Datum{Type: types.Decimal(in.dialect(), types.MaxPrecision, 0), Value: in.lastIdentity()}, true
	case "@@LANGUAGE":
		if language := in.s.Scope.Parameters["LANGUAGE"]; language != "" {
			return in.values.text(language), true
		}
		return in.values.text("us_english"), true
	case "@@SERVERNAME", "@@SERVICENAME":
		return in.values.text("copyinto"), true
	case "@@VERSION":
		return in.values.text(function.ProductBanner(in.dialect())), true
	case "@@TEXTSIZE":
		return in.values.integer(int64(in.options.textSize())), true
	case "@@MAX_PRECISION":
		return scope.Datum{Type: types.TinyInt, Value: value.OfInt(types.MaxPrecision)}, true
	}
	return scope.Datum{}, false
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
		return in.values.integer(int64(wording.Code)), true
	case "SQLERRM":
		return in.values.text(wording.Text), true
	case "SQLSTATE":
		return in.values.text(wording.State), true
	case "SQLID":
		return in.values.text(in.s.QueryID), true
	case "SQLROWCOUNT", "ACTIVITY_COUNT":
		return in.values.integer(in.rowCount), true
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
	provide("CURRENT_SESSION", func() value.Value { return value.OfText(strconv.FormatInt(in.s.Number, 10)) })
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
	in.s.Scope.Provide("CURSOR_STATUS", in.cursors.status)
	provide("ROWCOUNT_BIG", func() value.Value { return value.OfInt(in.rowCount) })
	provide("XACT_STATE", func() value.Value {
		if in.transaction.isDoomed() {
			return value.OfInt(-1)
		}
		return value.OfBool(in.transaction.depth() > 0)
	})
}
