package convert

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

func (c *cast) toText() *Caster {
	if c.from.Kind == value.Text {
		return c.textToText()
	}
	format, fit := c.formatter(), c.textFitter()
	caster := &Caster{apply: func(v value.Value) (value.Value, error) {
		text := format(nil, v)
		tooLong := c.to.Length > 0 && len(text) > c.to.Length
		if tooLong && c.Dialect.IsTSQL() && (c.from.Kind.IsNumber() || c.from.Kind == value.UUID) {
			if c.from.Kind != value.Integer || c.from == types.BigInt || c.to.Unit == value.UTF16Units {
				return value.Null, errOverflow.New(serverName(c.from), serverName(c.to))
			}
			text = []byte("*")
		}
		return fit(value.OfText(value.Alias(text)))
	}}
	holds := func(length int) bool { return !c.to.Padded && (c.to.Length == 0 || c.to.Length >= length) }
	switch {
	case c.from.Kind.IsExact() && c.from.Scale == 0 && holds(types.Digits(c.from)+len("-")):
		caster.Native = "CAST({1} AS TEXT)"
	case c.from.Kind == value.Date && holds(dateLength) && c.Output.For(value.Date) == "",
		c.from.Kind == value.UUID && holds(len(uuidShape)):
		return noOp
	}
	return caster
}

func (c *cast) textToText() *Caster {
	from, to := c.from, c.to
	caster := &Caster{apply: c.textFitter()}
	// Each unit counts at least as many as the one that it may stand in for.
	smaller := from.Unit == to.Unit || from.Unit == value.UTF8Bytes ||
		to.Unit != value.UTF8Bytes && from.Unit != value.Characters
	fits := to.Length == 0 || smaller && from.Length > 0 && from.Length <= to.Length
	switch {
	case to.Name == jsonName && from.Name != to.Name:
		caster.apply = func(v value.Value) (value.Value, error) { return v, checkJSON(v.Text()) }
	case to.Unit == value.CodePageBytes && from.Unit != to.Unit:
		if !to.Padded { // only ASCII is sure to be in the code page
			caster.Unchanged = "octet_length({1}) <= min(length({1}), " + strconv.Itoa(sureToFit(to)) + ")"
		}
	case fits && (!to.Padded || from.Padded && from.Length == to.Length && from.Unit == to.Unit):
		return noOp
	case !to.Padded:
		caster.Unchanged = "octet_length({1}) <= " + strconv.Itoa(to.Length)
	}
	return caster
}

func (c *cast) textFitter() applyFunc {
	p := &Parser{to: c.to, settings: c.Settings, Parse: textParser(c.to, c.Exact, c.Dialect.IsTSQL())}
	fromUnicode := c.from.Kind == value.Text && c.from.Unit != value.CodePageBytes
	return func(v value.Value) (value.Value, error) {
		kept, o := p.parseKept(v.Text())
		if fromUnicode && o.Flags&OutsideCodePage != 0 {
			c.Damage.Note(value.CastReplaced)
		}
		switch {
		case o.Fault == fault.None:
		case !c.cutsSilently():
			return kept, p.err(c.from.Name, v.Text(), o)
		case c.mode == Implicit && c.from.Kind == value.Text:
			c.Damage.Note(value.Truncated)
		}
		return kept, nil
	}
}

// formatter writes values as a cast to text does.
func (c *cast) formatter() Formatter {
	const (
		tsqlFloatDigits = 6
		moneyPlaces     = 2
	)
	if format := bySession(c.from, c.Settings); format != nil {
		return format
	}
	switch from, tsql := c.from, c.Dialect.IsTSQL(); {
	case tsql && from.Kind == value.Float:
		return func(dst []byte, v value.Value) []byte { return AppendTSQLFloat(dst, v.Float(), 'g', tsqlFloatDigits) }
	case tsql && from.Kind == value.Binary:
		return func(dst []byte, v value.Value) []byte { return append(dst, Decode(v.Blob(), c.to)...) }
	case types.IsMoney(from):
		return func(dst []byte, v value.Value) []byte { return decimal.Of(v, from.Scale).Append(dst, moneyPlaces) }
	case types.IsLegacyTimestamp(from):
		model, _ := datetime.StyleModel(0, from.Kind, from.Scale, true)
		return ByModel(from, model, c.Settings)
	case tsql:
	case from.Kind == value.Float:
		return appendSnowflakeFloat
	case from.Kind == value.Time:
		return ByModel(from, datetime.SnowflakeModel("HH24:MI:SS"), c.Settings)
	case from.Kind == value.Timestamp:
		return ByModel(from, datetime.SnowflakeModel("YYYY-MM-DD HH24:MI:SS.FF3"), c.Settings)
	case from.Kind.IsTimestamp():
		return ByModel(from, datetime.SnowflakeModel("YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM"), c.Settings)
	}
	return serverNotations[c.Dialect].formatter(c.from, &c.Settings)
}

// appendSnowflakeFloat keeps ten digits, or from 1 up nine places, and never more than 15 digits.
func appendSnowflakeFloat(dst []byte, v value.Value) []byte {
	digits := 10
	for limit := 10.0; math.Abs(v.Float()) >= limit && digits < value.RealDigits; limit *= 10 {
		digits++
	}
	f, _ := strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'e', digits-1, 64), 64)
	return appendFloat(dst, f, 'e', 64)
}

func (c *cast) toBinary() *Caster {
	p := &Parser{to: c.to, settings: c.Settings}
	return &Caster{apply: func(v value.Value) (value.Value, error) {
		var scratch []byte
		data := c.bytesOf(v)
		kept, o := fitBinary(c.to, data, &scratch)
		if o.Fault != fault.None && !c.cutsSilently() {
			return kept, p.err(c.from.Name, string(AppendHex(nil, data)), o)
		}
		return kept, nil
	}}
}

func (c *cast) bytesOf(v value.Value) []byte {
	switch c.from.Kind {
	case value.Binary:
		return v.Blob()
	case value.Text:
		return Encode(v.Text(), c.from)
	case value.UUID:
		data, _ := hex.DecodeString(strings.ReplaceAll(v.Text(), "-", ""))
		return swapUUID(data)
	}
	var data []byte
	switch {
	case c.from.Kind == value.Date:
		return packMoment(c.from, v)
	case c.from.Kind.IsTemporal():
		data = packMoment(c.from, v)
	default:
		data = packNumber(c.from, v)
	}
	// These are padded and cut on the left.
	if c.to.Padded {
		data = append(make([]byte, c.to.Length), data...)
	}
	if c.to.Length > 0 {
		data = data[max(len(data)-c.to.Length, 0):]
	}
	return data
}

// swapUUID turns the bytes of a UUID's text into SQL Server's, and back: its first three groups are little-endian.
func swapUUID(data []byte) []byte {
	swapped := make([]byte, 16)
	copy(swapped, data)
	slices.Reverse(swapped[:4])
	slices.Reverse(swapped[4:6])
	slices.Reverse(swapped[6:8])
	return swapped
}

func (c *cast) fromBinary() *Caster {
	return &Caster{apply: func(v value.Value) (value.Value, error) {
		switch {
		case c.to.Kind == value.UUID:
			b := swapUUID(v.Blob())
			return value.OfText(fmt.Sprintf("%X-%X-%X-%X-%X", b[:4], b[4:6], b[6:8], b[8:10], b[10:])), nil
		case c.to.Kind == value.Decimal:
			n, ok := unpackDecimal(c.to, v.Blob())
			n, limits := n.Round(c.to.Scale, decimal.HalfAway), RangeOf(c.to)
			if !ok || !limits.Holds(n) {
				return value.Null, errConverting.New(c.from.Name, serverName(c.to))
			}
			return n.Value(), nil
		case c.to.Kind == value.Boolean:
			return value.OfBool(bigEndian(v.Blob(), 8) != 0), nil
		case c.to == types.TinyInt:
			return value.OfInt(int64(uint8(bigEndian(v.Blob(), 8)))), nil
		}
		return value.OfInt(bigEndian(v.Blob(), c.to.Precision)), nil
	}}
}
