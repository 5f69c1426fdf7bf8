package parquetfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go/format"

	"copyinto/planner/value"
	"copyinto/planner/value/datetime"
)

// coefficient is a decimal's or an integer's digits, when they fit 64 bits.
func (n *node) coefficient(d datum) (digits int64, ok bool) {
	switch {
	case n.meaning == meansUnsigned && n.physical == format.Int32:
		return int64(uint32(d.integer())), true
	case n.physical == format.Int32 || n.physical == format.Int64:
		digits = d.integer()
		return digits, digits >= 0 || n.meaning != meansUnsigned
	}
	for i, b := range d.array() {
		if i == 0 {
			digits = int64(int8(b))
		} else if digits != digits<<8>>8 {
			return 0, false
		} else {
			digits = digits<<8 | int64(b)
		}
	}
	return digits, true
}

// appendNumber appends an integer or a decimal, with no zeros at the end of its fraction.
func (n *node) appendNumber(dst []byte, d datum) []byte {
	start := len(dst)
	if digits, ok := n.coefficient(d); ok {
		dst = strconv.AppendInt(dst, digits, 10)
	} else if n.meaning == meansUnsigned {
		dst = strconv.AppendUint(dst, uint64(digits), 10)
	} else {
		dst = signed(d.array()).Append(dst, 10)
	}
	if n.scale == 0 {
		return dst
	}
	return insertPoint(dst, start, n.scale)
}

// signed reads a big-endian number in two's complement.
func signed(raw []byte) *big.Int {
	n := new(big.Int).SetBytes(raw)
	if raw[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	return n
}

// maxScale is far above any real decimal's, and keeps a damaged schema from asking for gigabytes of zeros.
const maxScale = 1000

// insertPoint divides the integer at dst[start:] by ten to the power of scale.
func insertPoint(dst []byte, start, scale int) []byte {
	if dst[start] == '-' {
		start++
	}
	if dst[start] == '0' {
		return dst
	}
	for scale = min(scale, maxScale); scale > 0 && dst[len(dst)-1] == '0'; scale-- {
		dst = dst[:len(dst)-1]
	}
	if scale <= 0 {
		return dst
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

func (n *node) float(d datum) float64 {
	switch n.physical {
	case format.Double:
		return d.doubles[d.at]
	case format.Float:
		return float64(d.floats[d.at])
	}
	return halfFloat(binary.LittleEndian.Uint16(d.array()))
}

func halfFloat(bits uint16) float64 {
	exponent, fraction := int(bits>>10&0x1F), float64(bits&0x3FF)
	f := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent == 0x1F && fraction == 0:
		f = math.Inf(1)
	case exponent == 0x1F:
		return math.NaN()
	}
	if bits>>15 != 0 {
		return -f
	}
	return f
}

const (
	secondsPerDay = 24 * 60 * 60
	// julianEpoch is the Julian day of 1970-01-01.
	julianEpoch = 2440588
)

// instant counts from 1970 in UTC. nanos is from 0 to 999,999,999.
type instant struct{ seconds, nanos int64 }

// instantOf splits a count of units, of which a second has so many.
func instantOf(count, perSecond int64) instant {
	t := instant{count / perSecond, count % perSecond * (1e9 / perSecond)}
	if t.nanos < 0 {
		return instant{t.seconds - 1, t.nanos + 1e9}
	}
	return t
}

// moment is a date, time or timestamp.
func (n *node) moment(d datum) instant {
	if n.physical == format.Int96 {
		words := d.int96s[d.at]
		nanos, days := int64(words[1])<<32|int64(words[0]), int64(int32(words[2]))-julianEpoch
		// Spark writes far years with microseconds that overflow, and reads them back the same way.
		t := time.UnixMicro(days*secondsPerDay*1e6 + nanos/1e3).Add(time.Duration(nanos % 1e3))
		return instant{t.Unix(), int64(t.Nanosecond())}
	}
	switch count := d.integer(); {
	case n.meaning == meansDate:
		return instant{seconds: count * secondsPerDay}
	case n.unit == time.Millisecond:
		return instantOf(count, 1e3)
	case n.unit == time.Microsecond:
		return instantOf(count, 1e6)
	default:
		return instantOf(count, 1e9)
	}
}

// appendMoment appends the stored form of kind, and gives the year.
func appendMoment(dst []byte, t instant, kind value.Kind) (out []byte, year int) {
	year, month, day := time.Unix(t.seconds, 0).UTC().Date()
	clock := int(uint64(t.seconds%secondsPerDay+secondsPerDay) % secondsPerDay)
	m := datetime.Moment{
		Year: year, Month: int(month), Day: day,
		Hour: clock / 3600, Minute: clock / 60 % 60, Second: clock % 60, Nano: int(t.nanos),
	}
	if year < 0 && kind != value.Time {
		dst, m.Year = append(dst, '-'), -year
	}
	return m.Append(dst, kind), year
}

func appendUUID(dst, raw []byte) []byte { return append(dst, uuid.UUID(raw).String()...) }

func appendInterval(dst, raw []byte) []byte {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32(raw[4*i:]) }
	return fmt.Appendf(dst, `{"days":%d,"milliseconds":%d,"months":%d}`, part(1), part(2), part(0))
}
