package convert

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

func snowflakeError(code int, state, text string) *diag.Kind {
	return &diag.Kind{Snowflake: diag.Snowflake{Code: code, State: state, Text: text}}
}

// Snowflake's errors. Most take the text, then a format model or a length.
var (
	errNumber        = snowflakeError(100038, "22018", "Numeric value '{1}' is not recognized")
	errNumberRange   = snowflakeError(100039, "22003", "Numeric value '{1}' is out of range")
	errRepresentable = snowflakeError(100046, "22003",
		"Number out of representable range: type {1}{nullable}, value {2}")
	errBoolean        = snowflakeError(100037, "22018", "Boolean value '{1}' is not recognized")
	errDate           = snowflakeError(100040, "22007", "Date '{1}' is not recognized")
	errTime           = snowflakeError(100108, "22007", "Time '{1}' is not recognized")
	errTimestamp      = snowflakeError(100035, "22007", "Timestamp '{1}' is not recognized")
	errDateModel      = snowflakeError(100097, "22007", "Can't parse '{1}' as date with format '{2}'")
	errTimeModel      = snowflakeError(0, "22007", "Can't parse '{1}' as time with format '{2}'")
	errTimestampModel = snowflakeError(100096, "22007", "Can't parse '{1}' as timestamp with format '{2}'")
	errHex            = snowflakeError(100115, "22000", "The following string is not a legal hex-encoded value: '{1}'")
	errBase64         = snowflakeError(100114, "22000",
		"The following string is not a legal base64-encoded value: '{1}'")
	errFieldTooLong    = snowflakeError(100074, "54000", "User character length limit ({2}) exceeded by string '{1}'")
	errStringTooLong   = snowflakeError(100078, "22000", "String '{1}' is too long and would be truncated")
	errBinaryTooLong   = snowflakeError(100078, "22000", "Binary value '{1}' is too long and would be truncated")
	errVariant         = snowflakeError(100071, "22000", "Failed to cast variant value {1} to {2}")
	errCastUnsupported = snowflakeError(1007, "22023",
		"SQL compilation error:\ninvalid type [CAST({1} AS {2})] for parameter 'CAST'")
	errAssignType = snowflakeError(2023, "22000", "SQL compilation error:\nExpression type does not match column data type, expecting {2} but got {1}")
)

// T-SQL's errors. Most take the names of the two types, then the value.
var (
	errConversionFailed = diag.ServerKind(245, 1, diag.ReachBatch,
		"Conversion failed when converting the {1} value '{3}' to data type {2}.")
	errConverting = diag.ServerKind(8114, 5, diag.ReachBatch, "Error converting data type {1} to {2}.")
	errMoney      = diag.ServerKind(235, 0, diag.ReachBatch,
		"Cannot convert a char value to money. The char value has incorrect syntax.")
	errSmallDateTime = diag.ServerKind(295, 3, diag.ReachBatch,
		"Conversion failed when converting character string to smalldatetime data type.")
	errUUID = diag.ServerKind(8169, 2, diag.ReachBatch,
		"Conversion failed when converting from a character string to uniqueidentifier.")
	errDateRange    = diag.ServerKind(242, 3, diag.ReachStatement, "The conversion of a {1} data type to a {2} data type resulted in an out-of-range value.")
	errSmallIntText = diag.ServerKind(244, 1, diag.ReachBatch, "The conversion of the {1} value '{3}' overflowed an {2} column. Use a larger integer column.")
	errIntText      = diag.ServerKind(248, 1, diag.ReachBatch,
		"The conversion of the {1} value '{3}' overflowed an int column.")
	errTinyIntRange = diag.ServerKind(220, 2, diag.ReachStatement,
		"Arithmetic overflow error for data type {2}, value = {3}.")
	errSmallIntRange = diag.ServerKind(220, 1, diag.ReachStatement, errTinyIntRange.TSQL.Text)
	errOverflow      = diag.ServerKind(8115, 2, diag.ReachStatement,
		"Arithmetic overflow error converting {1} to data type {2}.")
	errNumericOverflow = diag.ServerKind(8115, 8, diag.ReachStatement, errOverflow.TSQL.Text)
	errTruncated       = diag.ServerKind(8152, 14, diag.ReachStatement, "String or binary data would be truncated.")
	errTruncatedColumn = diag.ServerKind(2628, 1, diag.ReachStatement, "String or binary data would be truncated in table '{2}', column '{3}'. Truncated value: '{1}'.")
	errExplicitCast    = diag.ServerKind(529, 2, diag.ReachScope,
		"Explicit conversion from data type {1} to {2} is not allowed.")
	errImplicitCast = diag.ServerKind(257, 3, diag.ReachScope, "Implicit conversion from data type {1} to {2} is not allowed. Use the CONVERT function to run this query.")
)

// ErrDateOrTime is T-SQL's error for text that is not a date or time.
var ErrDateOrTime = diag.ServerKind(241, 1, diag.ReachBatch,
	"Conversion failed when converting date and/or time from character string.")

var errMomentRange = &diag.Kind{
	Text: "the result is outside the range of {1}",
	TSQL: diag.TSQL{Number: 517, Level: 16, State: 1, Text: "Adding a value to a '{1}' column caused an overflow."},
}

// FaultOf classifies an error of a cast or a function as Overflow, Truncation or Conversion.
func FaultOf(err error) fault.Kind {
	e, _ := errors.AsType[*diag.Error](err)
	if e == nil {
		return fault.Conversion
	}
	switch e.Kind {
	case errNumberRange, errRepresentable, errSmallIntText, errIntText, errTinyIntRange, errSmallIntRange,
		errOverflow, errNumericOverflow, errMomentRange:
		return fault.Overflow
	case errFieldTooLong, errStringTooLong, errBinaryTooLong, errTruncated, errTruncatedColumn:
		return fault.Truncation
	}
	return fault.Conversion
}

// InColumn adds the target to an error of Apply, where the vendor's message names it.
func InColumn(err error, d dialect.Dialect, table, column string) error {
	e, ok := errors.AsType[*diag.Error](err)
	if !ok {
		return err
	}
	named := *e
	if d.IsTSQL() && e.Kind == errTruncated {
		named.Kind, named.Args = errTruncatedColumn, []string{e.Args[0], table, column}
	} else if e.Kind == errAssignType {
		named.Args = []string{e.Args[0] + " for column " + column, e.Args[1]}
	} else {
		named.Notes = append(slices.Clip(e.Notes), "in column "+column+" of "+table)
	}
	return &named
}

func fieldTooLong(to value.Type, text string) *diag.Error {
	return errFieldTooLong.New(strings.Clone(text), strconv.Itoa(to.Length))
}

// err words a failure to convert text of the named type.
func (p *Parser) err(from, text string, o Outcome) *diag.Error {
	text = strings.Clone(text)
	if p.settings.Dialect.IsTSQL() {
		e := tsqlTextError(from, p.to, text, o)
		if !strings.Contains(e.Kind.TSQL.Text, "{3}") && o.Fault != fault.Truncation {
			shown, _ := Prefix(text, 100, value.Characters)
			e.Notes = []string{"the value is " + strconv.Quote(shown)}
		}
		return e
	}
	switch kind := p.to.Kind; {
	case o.Fault == fault.Overflow:
		return errNumberRange.New(text)
	case o.Fault == fault.Truncation && kind == value.Binary:
		return errBinaryTooLong.New(text)
	case o.Fault == fault.Truncation:
		return errStringTooLong.New(text)
	case kind == value.Boolean:
		return errBoolean.New(text)
	case kind == value.Binary && binaryFormatName(p.settings.BinaryFormat) == "HEX":
		return errHex.New(text)
	case kind == value.Binary:
		return errBase64.New(text)
	case kind.IsTemporal():
		return snowflakeMomentError(kind, text, modelFor(kind, &p.settings))
	case kind.IsSemiStructured():
		return jsonError(p.to, text)
	}
	return errNumber.New(text)
}

func snowflakeMomentError(kind value.Kind, text, model string) *diag.Error {
	auto, modelled := errTimestamp, errTimestampModel
	switch kind {
	case value.Date:
		auto, modelled = errDate, errDateModel
	case value.Time:
		auto, modelled = errTime, errTimeModel
	}
	if model == "" {
		return auto.New(text)
	}
	return modelled.New(text, model)
}

// serverName is a type's name in T-SQL's messages, which call decimal numeric.
func serverName(t value.Type) string {
	switch t.Name {
	case "decimal":
		return "numeric"
	case "char", "nchar":
		return types.Varying(t, 0).Name
	}
	return t.Name
}

func tsqlTextError(from string, to value.Type, text string, o Outcome) *diag.Error {
	kind, name := errConverting, serverName(to)
	switch {
	case o.Fault == fault.Truncation:
		kept, _ := Prefix(text, to.Length, to.Unit)
		return errTruncated.New(kept)
	case o.Fault == fault.Overflow && to == types.Int:
		kind = errIntText
	case o.Fault == fault.Overflow && to.Kind == value.Integer && to != types.BigInt:
		kind, name = errSmallIntText, "INT"+strconv.Itoa(to.Precision/8)
	case o.Fault == fault.Overflow && name == "numeric":
		kind = errNumericOverflow
	case o.Fault == fault.Overflow:
		kind, from = errOverflow, "expression"
	case o.Flags&NoSuchDay != 0 && types.IsLegacyTimestamp(to):
		kind = errDateRange
	case to == types.SmallDateTime:
		kind = errSmallDateTime
	case to.Kind.IsTemporal():
		kind = ErrDateOrTime
	case to.Kind == value.UUID:
		kind = errUUID
	case types.IsMoney(to):
		kind = errMoney
	case to.Kind == value.Boolean, to.Kind == value.Integer && to != types.BigInt:
		kind = errConversionFailed
	}
	return kind.New(from, name, text)
}

// Overflow is the vendor's error for a computed number, shown as text, that type t cannot hold.
func Overflow(d dialect.Dialect, t value.Type, shown string) *diag.Error {
	if d.IsTSQL() {
		return errOverflow.New("expression", serverName(t))
	}
	// Snowflake names the type by the bytes that its digits take.
	bytes := 1
	for _, digits := range []int{2, 4, 9, 18} {
		if t.Precision > digits {
			bytes *= 2
		}
	}
	return errRepresentable.New(fmt.Sprintf("FIXED[SB%d](%d,%d)", bytes, t.Precision, t.Scale), shown)
}

// castOverflow is Overflow for a number of type from.
func castOverflow(d dialect.Dialect, from, to value.Type, shown string) *diag.Error {
	switch {
	case !d.IsTSQL():
	case to == types.TinyInt && from.Kind == value.Integer && from != types.BigInt:
		return errTinyIntRange.New(from.Name, to.Name, shown)
	case to == types.SmallInt && from == types.Int:
		return errSmallIntRange.New(from.Name, to.Name, shown)
	case serverName(to) == "numeric":
		return errNumericOverflow.New(serverName(from), serverName(to))
	}
	return Overflow(d, to, shown)
}
