package names

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mozillazg/go-unidecode"
)

// Arabic and Hebrew write consonants and long vowels only. Their words are kept in capitals, letter for
// letter, so that none is mistaken for a Latin word. E is a sound that Latin names leave out.
var abjadLetters = func() map[rune]string {
	letters := map[rune]string{}
	for group := range strings.FieldsSeq(`A=اآأإٱא B=بב P=پ T=تطټٹטת TH=ث J=ج CH=چ H=حهہھۀةהח KH=خ D=دډڈד DH=ذضظ R=رړڑר Z=زځז
		ZH=ژ S=سصס SH=شښש TZ=څצץ E=عئؤע GH=غ F=فڤ PH=פף Q=قק K=كکכך G=گګڭג L=لל M=مמם N=نڼںנן W=وۆו Y=يیىېۍےי =ءـ`) {
		latin, script, _ := strings.Cut(group, "=")
		for _, r := range script {
			letters[r] = latin
		}
	}
	letters['ב'] = "BH"
	return letters
}()

func isAbjad(r rune) bool { return unicode.In(r, unicode.Arabic, unicode.Hebrew) || r == 'ـ' }

// romanizeAbjad sets the article apart, as Latin names do, and drops vowel marks, which few people write.
func romanizeAbjad(field string) string {
	var out strings.Builder
	for _, r := range field {
		if latin, known := abjadLetters[r]; known {
			out.WriteString(latin)
		} else if !unicode.IsMark(r) {
			out.WriteString(strings.Map(letterOrDigit, unidecode.Unidecode(string(r))))
		}
	}
	text := strings.ToUpper(out.String())
	if rest, found := strings.CutPrefix(text, "EBDAL"); found && len(rest) > 1 && rest != "LH" {
		return "EBD AL " + rest
	}
	if rest, found := strings.CutPrefix(text, "AL"); found && len(rest) > 1 && rest != "LH" && strings.HasPrefix(field, "ال") {
		return "AL " + rest
	}
	return text
}

func (w *word) inAbjad() bool { return 'A' <= w.first && w.first <= 'Z' }

// abjadSpellings are the ways to write one or two letters in a Latin name. AL is the article inside a name.
var abjadSpellings = func() (byLetter [128][]spelled) {
	for _, s := range spellings(`A=a,e,o AL=l,u,a,e,i,o AY=i,e AW=u,o B=b BH=b,v CH=ch,tch,c,sh D=d DH=d,dh,z,th,dz E=a,e,i,o,u,y F=f,ph,v
		G=g,gh GH=gh,g,q H=h,kh J=j,g,dj,dzh,zh,dg K=k,c,ck,q,kh,ch KH=kh,h,k,ch,x KS=x L=l M=m N=n NB=mb P=p PH=p,f,ph Q=q,k,g,gh,c,ck
		R=r S=s,c SH=sh,ch,sch T=t,th TH=th,t,s TZ=tz,ts,z W=w,v,u,o,ou Y=y,i,e Z=z,s ZH=zh,j`) {
		byLetter[s.sound[0]] = append(byLetter[s.sound[0]], s)
	}
	return byLetter
}()

// spelled is one way to write a sound.
type spelled struct{ sound, as string }

// spellings reads groups of the form sound=spelling,spelling.
func spellings(groups string) (all []spelled) {
	for group := range strings.FieldsSeq(groups) {
		sound, ways, _ := strings.Cut(group, "=")
		for as := range strings.SplitSeq(ways, ",") {
			all = append(all, spelled{sound, as})
		}
	}
	return all
}

// vocalises reports whether latin is script with its short vowels put in.
func vocalises(latin, script string) bool {
	if len(latin) > longestWord || len(script) > longestWord {
		return false
	}
	if script[0] != 'A' && !slices.ContainsFunc(abjadSpellings[script[0]], func(s spelled) bool { return s.as[0] == latin[0] }) {
		return false
	}
	latin = squeeze(latin, false)
	// reach has, for each place in script, a bit for each place in latin up to which the two agree.
	var reach [longestWord + 1]uint64
	var vowels uint64
	for j := range len(latin) {
		if isVowel(latin[j]) {
			vowels |= 1 << j
		}
	}
	reach[0] = 1
	if script[0] == 'A' {
		reach[1] = (vowels & 1) << 1 // at the start, it carries any vowel
	}
	for i := range len(script) {
		if i > 0 {
			reach[i] |= (reach[i] & vowels) << 1
			reach[i] |= (reach[i] & placesOf(latin, "ou")) << 2
			if script[i] == script[i-1] {
				reach[i+1] |= reach[i]
			}
		}
		if script[i] == 'E' || script[i] == 'A' && i > 0 && script[i-1] == 'E' {
			reach[i+1] |= reach[i] & (vowels << 1)
		}
		for _, s := range abjadSpellings[script[i]] {
			if reach[i] != 0 && strings.HasPrefix(script[i:], s.sound) {
				reach[i+len(s.sound)] |= (reach[i] & placesOf(latin, s.as)) << len(s.as)
			}
		}
	}
	return endsAlike(latin, script, reach[:])
}

// endsAlike allows for a French silent e, and for a last letter that is read as a vowel or as t.
func endsAlike(latin, script string, reach []uint64) bool {
	end, last := uint64(1)<<len(latin), latin[len(latin)-1]
	whole, butLast := reach[len(script)], reach[len(script)-1]
	switch script[len(script)-1] {
	case 'H':
		if butLast&end != 0 && (last == 'a' || last == 'e') || last == 't' && butLast&(end>>1) != 0 || last == 'a' && whole&(end>>1) != 0 {
			return true
		}
	case 'Y':
		// Mustafa and Huda end so, but Hani and Ali are not Hana and Ala.
		if len(script) >= 3 && !strings.ContainsAny(script[len(script)-3:][:1], "AE") && last == 'a' && butLast&(end>>1) != 0 {
			return true
		}
	}
	return whole&end != 0 || (last == 'e' || last == 'y' && script[len(script)-1] == 'Y') && whole&(end>>1) != 0
}

// placesOf has a bit for each place in text at which part begins.
func placesOf(text, part string) (places uint64) {
	for j := range len(text) {
		if text[j] == part[0] && strings.HasPrefix(text[j:], part) {
			places |= 1 << j
		}
	}
	return places
}

// otherReadings gives the consonants that Persian, Urdu and Egyptian names have for some Arabic letters.
var otherReadings = strings.NewReplacer("DH", "Z", "TH", "S", "J", "G", "ZH", "Z")
