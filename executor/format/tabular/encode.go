package tabular

import (
	"encoding/hex"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

// errMisfit comes of another program's table, which may hold anything in any column.
var errMisfit = &diag.Kind{Text: "the value {1} cannot be sent as {2}"}

// Append writes a stored value with its framing. After an error it has written nothing.
func (t *Type) Append(dst []byte, v value.Value) ([]byte, error) {
	if v.IsNull() {
		return t.appendNull(dst), nil
	}
	start, frame := len(dst), frameSizes[t.framing]
	dst, fits := t.appendBare(append(dst, make([]byte, frame)...), v)
	size := len(dst) - start - frame
	if !fits || size > t.Size && t.framing != chunked {
		shown := convert.Display(value.Type{Kind: value.Text}, value.Settings{Dialect: dialect.SQLServer})(nil, v)
		return dst[:start], errMisfit.New("'"+diag.Clip(string(shown), 60)+"'", types.Spell(t.SQL))
	}
	switch t.framing {
	case byteCounted:
		dst[start] = byte(size)
	case shortCounted:
		le.PutUint16(dst[start:], uint16(size))
	case longCounted:
		le.PutUint32(dst[start:], uint32(size))
	case chunked:
		le.PutUint64(dst[start:], uint64(size))
		le.PutUint32(dst[start+8:], uint32(size))
		if size > 0 { // a chunk of no bytes is the last
			dst = le.AppendUint32(dst, 0)
		}
	}
	return dst, nil
}

var frameSizes = [...]int{byteCounted: 1, shortCounted: 2, longCounted: 4, chunked: 8 + 4}

func (t *Type) appendNull(dst []byte) []byte {
	switch t.framing {
	case shortCounted:
		return le.AppendUint16(dst, unbounded)
	case longCounted:
		return le.AppendUint32(dst, 0)
	case chunked:
		return le.AppendUint64(dst, nullChunked)
	}
	return append(dst, 0)
}

func (t *Type) appendBare(dst []byte, v value.Value) (_ []byte, fits bool) {
	switch t.code {
	case codeBit:
		return append(dst, byte(value.OfBool(v.IsTrue()).Int())), v.Class() == value.IntClass
	case codeInteger:
		lowest, highest := types.IntegerRange(t.SQL)
		fits = v.Class() == value.IntClass && lowest <= v.Int() && v.Int() <= highest
		return appendUnsigned(dst, uint64(v.Int()), t.Size), fits
	case codeFloat:
		if t.Size == 4 {
			return le.AppendUint32(dst, math.Float32bits(float32(v.Float()))), isNumber(v)
		}
		return le.AppendUint64(dst, math.Float64bits(v.Float())), isNumber(v)
	case codeMoney:
		n, fits := decimal.Of(v, t.SQL.Scale).Scaled(t.SQL.Scale)
		if t.Size == 8 {
			dst = le.AppendUint32(dst, uint32(n>>32))
		}
		return le.AppendUint32(dst, uint32(n)), fits && isNumber(v)
	case codeDecimal, codeNumeric:
		return t.appendDecimal(dst, v)
	case codeUUID:
		id, err := hex.DecodeString(strings.ReplaceAll(v.Text(), "-", ""))
		if err != nil || len(id) != t.Size {
			return dst, false
		}
		return append(dst, swapUUID(id)...), true
	case codeDate, codeTime, codeDateTime2, codeZoned, codeDateTime:
		return t.appendMoment(dst, v)
	case codeSQLVariant:
		return appendSQLVariant(dst, v)
	}
	return t.appendString(dst, v), true
}

func isNumber(v value.Value) bool {
	isDigits := v.Class() == value.TextClass && strings.Trim(v.Text(), "-.0123456789") == "" || v.Text() == "NaN"
	return v.Class() == value.IntClass || v.Class() == value.RealClass || isDigits
}

func (t *Type) appendString(dst []byte, v value.Value) []byte {
	text := v.Text()
	if v.Class() == value.IntClass || v.Class() == value.RealClass || t.SQL.Kind.IsSemiStructured() {
		text = string(convert.ISO(t.SQL, value.Settings{})(nil, v))
	}
	switch {
	case t.SQL.Kind == value.Binary:
	case t.SQL.Unit == value.UTF16Units:
		return AppendText(dst, text)
	case !convert.IsASCII(text):
		return append(dst, convert.Encode(text, t.SQL)...)
	}
	return append(dst, text...)
}

func (t *Type) appendDecimal(dst []byte, v value.Value) (_ []byte, fits bool) {
	number, sign := decimal.Of(v, t.SQL.Scale), byte(1)
	if !isNumber(v) || !number.Fits(t.SQL.Precision-t.SQL.Scale) {
		return dst, false
	}
	if number.Sign() < 0 {
		number, sign = number.Neg(), 0
	}
	var magnitude [16]byte
	if n, isNarrow := number.Scaled(t.SQL.Scale); isNarrow {
		le.PutUint64(magnitude[:], uint64(n))
	} else {
		wide, _ := new(big.Int).SetString(string(number.Shift(t.SQL.Scale).Append(nil, 0)), 10)
		slices.Reverse(wide.FillBytes(magnitude[:]))
	}
	return append(append(dst, sign), magnitude[:t.Size-1]...), true
}

func (t *Type) appendMoment(dst []byte, v value.Value) (_ []byte, fits bool) {
	m := datetime.Read(t.SQL.Kind, v, time.UTC)
	if v.Class() != value.TextClass || !m.Exists() {
		return dst, false
	}
	instant := m.Wall()
	if t.code == codeZoned {
		instant = m.Instant(time.UTC)
	}
	seconds := instant.Unix() + dayOf1970*secondsInDay
	day, clock := seconds/secondsInDay, time.Duration(seconds%secondsInDay)*time.Second+time.Duration(m.Nano)
	switch {
	case t.code == codeDate:
		return appendUnsigned(dst, uint64(day), dateSize), true
	case t.code == codeDateTime && t.Size == 4:
		return le.AppendUint16(le.AppendUint16(dst, uint16(day-dayOf1900)), uint16(clock/time.Minute)), true
	case t.code == codeDateTime:
		ticks := min((clock*legacyTicks+time.Second/2)/time.Second, secondsInDay*legacyTicks-1)
		return le.AppendUint32(le.AppendUint32(dst, uint32(day-dayOf1900)), uint32(ticks)), true
	}
	dst = appendUnsigned(dst, uint64(clock/tickOf(t.SQL.Scale)), clockSize(t.SQL.Scale))
	if t.code != codeTime {
		dst = appendUnsigned(dst, uint64(day), dateSize)
	}
	if t.code == codeZoned {
		dst = le.AppendUint16(dst, uint16(m.Offset))
	}
	return dst, seconds >= 0 && day <= lastDay
}

func appendSQLVariant(dst []byte, v value.Value) (_ []byte, fits bool) {
	sql, held := convert.Unbox(v)
	base := TypeOf(sql, false)
	if base.framing == chunked {
		base.Size = mostBounded
	}
	var particulars []byte
	switch base.code {
	case codeTime, codeDateTime2, codeZoned:
		particulars = []byte{byte(base.SQL.Scale)}
	case codeDecimal, codeNumeric:
		particulars = []byte{byte(sql.Precision), byte(sql.Scale)}
	case codeVarChar, codeChar, codeNVarChar, codeNChar:
		particulars = le.AppendUint16(base.collation[:], uint16(base.Size))
	case codeVarBinary, codeBinary:
		particulars = le.AppendUint16(nil, uint16(base.Size))
	}
	code := base.code
	if i := slices.IndexFunc(fixedTypes, func(f fixedType) bool { return f.sql == base.SQL }); i >= 0 {
		code = fixedTypes[i].unframed
	}
	dst = append(append(dst, code, byte(len(particulars))), particulars...)
	return base.appendBare(dst, held)
}
