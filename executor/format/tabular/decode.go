package tabular

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

// Invalid is a value whose bytes are none of its type's. It takes the type's name.
var Invalid = diag.ServerKind(9803, 1, diag.ReachStatement, `Invalid data for type "{1}".`)

const (
	// mostHeld bounds a parameter, and a block of rows.
	mostHeld = 256 << 20

	nullLong    = 0xFFFFFFFF
	nullChunked = math.MaxUint64
)

// ReadValue appends the bytes of the next value, without its framing, unless it is NULL.
func (r *Reader) ReadValue(dst []byte, t *Type) (_ []byte, isNull bool) {
	switch t.framing {
	case byteCounted:
		size := int(r.Byte())
		return append(dst, r.Bytes(size)...), size == 0
	case shortCounted:
		if size := r.Uint(2); size != unbounded {
			return append(dst, r.Bytes(size)...), false
		}
	case longCounted:
		if size := r.Uint(4); size != nullLong && (size > 0 || t.code != codeSQLVariant) {
			return r.appendLong(dst, size), false
		}
	case chunked:
		if total := unsigned(r.Bytes(8)); total != nullChunked {
			for size := r.Uint(4); size > 0; size = r.Uint(4) {
				dst = r.appendLong(dst, size)
			}
			return dst, false
		}
	default:
		return append(dst, r.Bytes(t.Size)...), t.Size == 0
	}
	return dst, true
}

func (r *Reader) appendLong(dst []byte, size int) []byte {
	if len(dst)+size > mostHeld {
		r.stop(diag.OverLimit.New("a row or a parameter from a driver", "256 MiB"))
	}
	return r.appendBytes(dst, size)
}

// Decode gives the stored form of a value's bytes. It may alias them, or what it appends to scratch.
func (t *Type) Decode(raw []byte, scratch *[]byte) (value.Value, error) {
	v, valid := t.decode(raw, scratch)
	if !valid {
		return value.Null, Invalid.New(t.SQL.Name)
	}
	return v, nil
}

func (t *Type) decode(raw []byte, scratch *[]byte) (v value.Value, valid bool) {
	switch t.code {
	case codeVarBinary, codeBinary, codeImage, codeCLR:
		return value.OfBlob(raw), true
	case codeVarChar, codeChar, codeText:
		if convert.IsASCII(value.Alias(raw)) || t.SQL.Unit == value.UTF8Bytes {
			return value.OfText(value.Alias(raw)), utf8.Valid(raw)
		}
		return value.OfText(convert.Decode(raw, t.SQL)), true
	case codeNVarChar, codeNChar, codeNText:
		return keep(scratch, appendFromUTF16(*scratch, raw)), len(raw)%2 == 0
	case codeXML:
		const byteOrderMark = "\uFEFF"
		return value.OfText(strings.TrimPrefix(Text(raw), byteOrderMark)), len(raw)%2 == 0
	case codeDecimal, codeNumeric:
		return t.decodeDecimal(raw)
	case codeSQLVariant:
		return t.decodeSQLVariant(raw, scratch)
	}
	if len(raw) != t.Size {
		return value.Null, false
	}
	switch t.code {
	case codeBit:
		return value.OfBool(raw[0] != 0), true
	case codeInteger:
		return value.OfInt(integerOf(raw)), true
	case codeFloat:
		f := math.Float64frombits(unsigned(raw))
		if len(raw) == 4 {
			f = float64(math.Float32frombits(le.Uint32(raw)))
		}
		return value.OfFloat(f), !math.IsNaN(f) && !math.IsInf(f, 0)
	case codeMoney:
		n := integerOf(raw[:4])
		if len(raw) == 8 { // the high half comes first
			n = n<<32 | int64(le.Uint32(raw[4:]))
		}
		return decimal.New(n, t.SQL.Scale).Value(), true
	case codeUUID:
		return value.OfText(spellUUID(raw)), true
	}
	m, valid := t.moment(raw)
	if !valid {
		return value.Null, false
	}
	return keep(scratch, m.Append(*scratch, t.SQL.Kind)), true
}

// keep takes scratch with some text appended, and gives that text.
func keep(scratch *[]byte, extended []byte) value.Value {
	text := value.Alias(extended[len(*scratch):])
	*scratch = extended
	return value.OfText(text)
}

// integerOf knows that only tinyint has no sign.
func integerOf(raw []byte) int64 {
	switch len(raw) {
	case 1:
		return int64(raw[0])
	case 2:
		return int64(int16(le.Uint16(raw)))
	case 4:
		return int64(int32(le.Uint32(raw)))
	}
	return int64(le.Uint64(raw))
}

// decodeDecimal gives a number that has too many digits all the same, so that a reject can show it.
func (t *Type) decodeDecimal(raw []byte) (v value.Value, valid bool) {
	const widest = 17
	if len(raw) < 1 || len(raw) > widest {
		return value.Null, false
	}
	var magnitude [widest - 1]byte
	copy(magnitude[:], raw[1:])
	negative, low, high := raw[0] == 0, le.Uint64(magnitude[:]), le.Uint64(magnitude[8:])
	if high == 0 && low <= math.MaxInt64 {
		n := int64(low)
		fits := t.SQL.Precision >= len(decimal.Pow10) || n < decimal.Pow10[t.SQL.Precision]
		if negative {
			n = -n
		}
		return decimal.New(n, t.SQL.Scale).Value(), fits
	}
	wide := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, high), low)
	digits := new(big.Int).SetBytes(wide).Append(nil, 10)
	return decimal.FromDigits(negative, digits, t.SQL.Scale, new([]byte)), len(digits) <= t.SQL.Precision
}

// swapUUID turns the order in which a UUID is written into the one in which it is sent, and back.
func swapUUID(id []byte) []byte {
	slices.Reverse(id[:4])
	slices.Reverse(id[4:6])
	slices.Reverse(id[6:8])
	return id
}

func spellUUID(raw []byte) string {
	digits := strings.ToUpper(hex.EncodeToString(swapUUID(slices.Clone(raw))))
	return digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]
}

// Days count from 0001-01-01, and those of datetime and smalldatetime from 1900-01-01.
const (
	dayOf1753, dayOf1900, dayOf1970, lastDay = 639_905, 693_595, 719_162, 3_652_058

	secondsInDay = 24 * 60 * 60
	// legacyTicks are those in a second of a datetime.
	legacyTicks    = 300
	farthestOffset = 14 * 60
	dateSize       = 3
)

func tickOf(scale int) time.Duration { return time.Duration(decimal.Pow10[datetime.NanoDigits-scale]) }

func (t *Type) moment(raw []byte) (m datetime.Moment, valid bool) {
	var day, firstDay, offset int64
	var clock time.Duration
	switch {
	case t.code == codeDate:
		day = int64(unsigned(raw))
	case t.code == codeDateTime && len(raw) == 4:
		day, clock = dayOf1900+int64(le.Uint16(raw)), time.Duration(le.Uint16(raw[2:]))*time.Minute
	case t.code == codeDateTime:
		day, firstDay = dayOf1900+integerOf(raw[:4]), dayOf1753
		clock = (time.Duration(le.Uint32(raw[4:])) * time.Second / legacyTicks).Round(time.Millisecond)
	default:
		size := clockSize(t.SQL.Scale)
		clock = time.Duration(unsigned(raw[:size])) * tickOf(t.SQL.Scale)
		if t.code != codeTime {
			day = int64(unsigned(raw[size : size+dateSize]))
		}
		if t.code == codeZoned {
			offset = integerOf(raw[size+dateSize:])
		}
	}
	if day < firstDay || day > lastDay || clock >= secondsInDay*time.Second || max(offset, -offset) > farthestOffset {
		return m, false
	}
	m = datetime.Of(time.Unix((day-dayOf1970)*secondsInDay+offset*60, int64(clock)).UTC())
	m.Offset = int(offset)
	return m, datetime.MinYear <= m.Year && m.Year <= datetime.MaxYear
}

func clockSize(scale int) int { return types.StorageBytes(value.Type{Kind: value.Time, Scale: scale}) }

// decodeSQLVariant reads a type's code, the size of its particulars, those, and the value.
func (t *Type) decodeSQLVariant(raw []byte, scratch *[]byte) (v value.Value, valid bool) {
	r := NewReader(raw)
	code := r.Byte()
	r.Byte()
	base, found := unframedType(code)
	switch code {
	case codeUUID:
		base = counted(code, server.UUID)
	case codeDate:
		base = counted(code, server.Date)
	case codeTime, codeDateTime2, codeZoned:
		base = r.scaledType(code)
	case codeDecimal, codeNumeric:
		base = r.decimalType(code)
	case codeVarBinary, codeBinary, codeVarChar, codeChar, codeNVarChar, codeNChar:
		base = Type{SQL: r.stringSQL(dialect.SQLServer, code), code: code}
		base.SQL.Length = max(min(r.Uint(2), types.LongestBounded(base.SQL)), 1)
	default:
		if !found {
			return value.Null, false
		}
	}
	if r.Err() != nil {
		return value.Null, false
	}
	held, valid := base.decode(r.Rest(), scratch)
	box, err := convert.Cast(base.SQL, t.SQL, convert.Implicit, value.Settings{Dialect: dialect.SQLServer})
	if !valid || err != nil {
		return value.Null, false
	}
	v, err = box.Apply(held)
	return v, err == nil
}
