package snowflake

import (
	"cmp"
	"fmt"
	"strings"

	"copyinto/executor"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

func vendorKind(code int, state, text string) *diag.Kind {
	return &diag.Kind{Snowflake: diag.Snowflake{Code: code, State: state, Text: text}}
}

var (
	errPassword   = vendorKind(390100, "08001", "Incorrect username or password was specified.")
	errNoSession  = vendorKind(390111, "08001", "Session no longer exists. New login required to access the service.")
	errCanceled   = vendorKind(604, "57014", "SQL execution canceled")
	errNotRunning = vendorKind(605, "57014", "Identified SQL statement is not currently executing.")
	errTimeout    = vendorKind(630, "57014",
		"Statement reached its statement or warehouse timeout of {1} second(s) and was canceled.")
	errNoStatement    = vendorKind(709, "02000", "Statement {1} not found")
	errEmpty          = vendorKind(900, "42601", "SQL compilation error:\nEmpty SQL statement.")
	errStatementCount = vendorKind(8, "0A000",
		"Actual statement count {1} did not match the desired statement count {2}.")

	errBadRequest = &diag.Kind{Text: "the request cannot be read: {1}"}
	errForgotten  = &diag.Kind{Text: "statement {1} has run, and its result is no longer kept"}
)

// Drivers need a code with every error. These are for those that have none of the vendor's.
const (
	gapCode, gapState           = 2, "0A000"
	internalCode, internalState = 603, "XX000"
	ownCode, ownState           = 999999, "HY000"
)

type failureData struct {
	SQLState string `json:"sqlState"`
	QueryID  string `json:"queryId,omitempty"`
}

// refused answers a request that began no statement.
func refused(err error) *reply { return failed(err, "", &grammar.Secrets{}) }

// failed words an error as the vendor does. Only our own wording comes with its notes and its hint.
func failed(err error, queryID string, secrets *grammar.Secrets) *reply {
	failure := diag.From(err)
	wording := failure.In(dialect.Snowflake)
	code, state, lines := wording.Code, wording.State, []string{wording.Text}
	if !wording.Vendor {
		lines = append(lines, failure.Notes...)
	}
	if !wording.Vendor && failure.Hint != "" {
		lines = append(lines, "hint: "+failure.Hint)
	}
	switch {
	case code != 0:
	case failure.Kind == executor.ErrInternal:
		code, state = internalCode, internalState
	case failure.Kind.Gap:
		code, state = gapCode, gapState
	default:
		code = ownCode
	}
	return &reply{
		Code: new(fmt.Sprintf("%06d", code)), Message: new(secrets.MaskMessage(strings.Join(lines, "\n"))),
		Data: failureData{SQLState: cmp.Or(state, ownState), QueryID: queryID},
	}
}
