package convert

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"copyinto/planner/value"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

const dateSize = 3

// fromPacked reads SQL Server's own bytes for a date or a timestamp, which older generated scripts cast.
func (c *cast) fromPacked() *Caster {
	return &Caster{apply: func(v value.Value) (value.Value, error) {
		if instant, ok := unpack(c.to, v.Blob()); ok {
			if stored, err := FromMoment(c.to, datetime.Of(instant), &c.Settings); err == nil {
				return stored, nil
			}
		}
		return value.Null, ErrDateOrTime.New()
	}}
}

func unpack(t value.Type, b []byte) (_ time.Time, ok bool) {
	const day = 24 * time.Hour
	var days int
	var clock time.Duration
	year := 1900
	switch {
	case t == types.SmallDateTime && len(b) == 4:
		days, clock = int(binary.BigEndian.Uint16(b)), time.Duration(binary.BigEndian.Uint16(b[2:]))*time.Minute
	case t == types.DateTime && len(b) == 8:
		days = int(int32(binary.BigEndian.Uint32(b)))
		clock = time.Duration(binary.BigEndian.Uint32(b[4:])) * time.Second / ticksPerSecond
	case t.Kind == value.Date && len(b) >= dateSize:
		year, days = 1, int(littleEndian(b[:dateSize]))
	case t.Kind == value.Timestamp && !types.IsLegacyTimestamp(t) && 7 <= len(b) && len(b) <= 9 && b[0] <= 7:
		// The bytes are the scale, the time and the date.
		date := len(b) - dateSize
		ticks := littleEndian(b[1:date])
		if ticks >= secondsPerDay*decimal.Pow10[b[0]] {
			return time.Time{}, false
		}
		year, days, clock = 1, int(littleEndian(b[date:])), time.Duration(ticks*decimal.Pow10[datetime.NanoDigits-b[0]])
	default:
		return time.Time{}, false
	}
	return time.Date(year, 1, 1+days, 0, 0, 0, 0, time.UTC).Add(clock), clock < day
}

func littleEndian(b []byte) int64 {
	var word [8]byte
	copy(word[:], b)
	return int64(binary.LittleEndian.Uint64(word[:]))
}

// packMoment gives SQL Server's own bytes for a date, a datetime or a smalldatetime.
func packMoment(t value.Type, v value.Value) []byte {
	instant := ToTime(t, v, time.UTC)
	midnight := instant.Truncate(24 * time.Hour)
	days, clock := (midnight.Unix()-dayZero)/secondsPerDay, instant.Sub(midnight)
	switch t {
	case types.DateTime:
		return binary.BigEndian.AppendUint64(nil, uint64(days)<<32|uint64(ticksIn(clock)))
	case types.SmallDateTime:
		return binary.BigEndian.AppendUint32(nil, uint32(days)<<16|uint32(clock/time.Minute))
	}
	days = (midnight.Unix() - time.Time{}.Unix()) / secondsPerDay
	return binary.LittleEndian.AppendUint32(nil, uint32(days))[:dateSize]
}

// A packed decimal has its precision, its scale, a zero and its sign, then its digits in little-endian words.
const decimalHead, decimalWord = 4, 4

// packNumber gives SQL Server's own bytes for a number or a bit.
func packNumber(t value.Type, v value.Value) []byte {
	bits := uint64(v.Int())
	switch {
	case types.IsMoney(t):
		units, _ := decimal.Of(v, t.Scale).Scaled(t.Scale)
		bits = uint64(units)
	case t.Kind == value.Decimal:
		return packDecimal(t, v)
	case isSingle(t):
		bits = uint64(math.Float32bits(float32(v.Float())))
	case t.Kind == value.Float:
		bits = math.Float64bits(v.Float())
	}
	return binary.BigEndian.AppendUint64(nil, bits)[8-types.StorageBytes(t):]
}

func packDecimal(t value.Type, v value.Value) []byte {
	units, _ := new(big.Int).SetString(strings.Replace(string(decimal.Append(nil, v, t.Scale)), ".", "", 1), 10)
	words := max((len(units.Bytes())+decimalWord-1)/decimalWord, 1)
	digits := units.FillBytes(make([]byte, words*decimalWord))
	slices.Reverse(digits)
	positive := value.OfBool(units.Sign() >= 0)
	return append([]byte{byte(t.Precision), byte(t.Scale), 0, byte(positive.Int())}, digits...)
}

// unpackDecimal reverses packNumber for a decimal or for money.
func unpackDecimal(t value.Type, data []byte) (n decimal.Number, ok bool) {
	if types.IsMoney(t) {
		return decimal.New(bigEndian(data, 8*types.StorageBytes(t)), t.Scale), true
	}
	if len(data) <= decimalHead || len(data) > decimalHead+4*decimalWord {
		return n, false
	}
	precision, scale := int(data[0]), int(data[1])
	if precision > types.MaxPrecision || scale > precision {
		return n, false
	}
	digits := slices.Clone(data[decimalHead:])
	slices.Reverse(digits)
	units := new(big.Int).SetBytes(digits).String()
	n = decimal.Of(decimal.Parse(units), 0).Shift(-scale)
	if data[3] == 0 {
		n = n.Neg()
	}
	return n, len(units) <= precision
}

// bigEndian reads the last so many bits of data as a signed number.
func bigEndian(data []byte, bits int) int64 {
	var n int64
	for _, b := range data {
		n = n<<8 | int64(b)
	}
	return n << (64 - bits) >> (64 - bits)
}
