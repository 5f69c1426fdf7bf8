package parquetfile

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"copyinto/executor/format/record/scalar"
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
	return scalar.Coefficient(d.array())
}

// appendNumber appends an integer or a decimal, with no zeros at the end of its fraction.
func (n *node) appendNumber(dst []byte, d datum) []byte {
	digits, ok := n.coefficient(d)
	switch {
	case ok:
		return scalar.AppendDecimal(dst, digits, n.scale)
	case n.meaning == meansUnsigned:
		return strconv.AppendUint(dst, uint64(digits), 10)
	}
	return scalar.AppendWide(dst, d.array(), n.scale)
}

func (n *node) float(d datum) float64 {
	switch n.physical {
	case format.Double:
		return math.Float64frombits(uint64(d.integer()))
	case format.Float:
		return float64(math.Float32frombits(uint32(d.integer())))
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

// julianEpoch is the Julian day of 1970-01-01.
const julianEpoch = 2440588

// moment is a date, time or timestamp.
func (n *node) moment(d datum) scalar.Instant {
	if n.physical == format.Int96 {
		raw := d.array()
		nanos, days := int64(binary.LittleEndian.Uint64(raw)), int64(int32(binary.LittleEndian.Uint32(raw[8:])))
		days -= julianEpoch
		// Spark writes far years with microseconds that overflow, and reads them back the same way.
		t := time.UnixMicro(days*scalar.SecondsPerDay*1e6 + nanos/1e3).Add(time.Duration(nanos % 1e3))
		return scalar.Instant{Seconds: t.Unix(), Nanos: int64(t.Nanosecond())}
	}
	if n.meaning == meansDate {
		return scalar.InstantOf(d.integer(), scalar.Day)
	}
	t := scalar.InstantOf(d.integer(), n.unit)
	if n.shifted && -scalar.SecondsPerDay < t.Seconds && t.Seconds < 2*scalar.SecondsPerDay {
		t.Seconds = (t.Seconds + scalar.SecondsPerDay) % scalar.SecondsPerDay
	}
	return t
}

func appendUUID(dst, raw []byte) []byte {
	for _, size := range [...]int{4, 2, 2, 2} {
		dst, raw = append(hex.AppendEncode(dst, raw[:size]), '-'), raw[size:]
	}
	return hex.AppendEncode(dst, raw)
}
