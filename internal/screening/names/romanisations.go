package names

import (
	"slices"
	"strings"
	"sync"

	"github.com/mozillazg/go-unidecode"
)

// syllabary is one way to write Chinese or Korean: for each spelling, the syllables that it may stand for.
// Chinese syllables are in pinyin, and Korean ones in capitals, so that the two languages never meet.
type syllabary map[string][]string

func (s syllabary) add(spelling, syllable string) {
	if !slices.Contains(s[spelling], syllable) {
		s[spelling] = append(s[spelling], syllable)
	}
}

const (
	wadeGilesOnsets = `= b=p p=p m=m f=f d=t t=t n=n l=l g=k k=k h=h j=ch q=ch x=hs,sh zh=ch ch=ch sh=sh r=j z=ts,tz c=ts,tz s=s,ss,sz y=y w=w`
	wadeGilesRimes  = `a=a ai=ai an=an ang=ang ao=ao e=e,o,eh ei=ei en=en eng=eng er=erh i=i ia=ia ian=ien iang=iang iao=iao ie=ieh in=in
		ing=ing iong=iung iu=iu o=o ong=ung ou=ou u=u ua=ua uai=uai uan=uan uang=uang ue=ueh ui=ui,uei un=un uo=uo,o`
	wadeGilesWhole = `zhi=chih chi=chih shi=shih ri=jih zi=tzu,tsu ci=tzu,tsu si=ssu,szu yan=yen you=yu yi=i,yih li=lee`

	// Cantonese and Hokkien cannot be worked out from Mandarin. These are the syllables that names often have.
	southernChinese = `an=on bai=pak bao=po bing=ping bo=pok,pak cai=choi,tsoi,choy,chua cao=cho,tso chang=cheung,cheong chao=chiu
		chen=chan,tan cheng=shing,sing,ching chun=chun da=tai de=tak deng=tang dong=tung du=to en=yan fa=fat fang=fong fei=fei fen=fan
		feng=fung fu=foo,fu,fook gang=kong gao=ko guan=kwan guang=kwong gui=kwai guo=kwok,kuok hai=hoi han=hon hao=ho he=ho hong=hung
		hu=wu,woo hua=wah,wa huang=wong,ng,ooi hui=fai,wai ji=kei,kat jia=ka,kar jian=kin jiang=kong,cheung jie=kit jin=kam,chun
		jing=king,ching ju=kui jun=chun,kwan kai=hoi kang=hong le=lok li=lee,lai,lei,li lian=lin liang=leung,leong lin=lam,lim ling=ling
		liao=liu liu=lau long=lung lu=lo,luk,lui luo=law,lo ma=ma mai=mak mei=mei,may min=man ming=ming mo=mok nan=nam pan=poon,pun peng=pang
		ping=ping qi=kei,ki qiang=keung qing=hing,ching qiu=yau quan=kuen,chuen ren=yan,yam rong=wing rui=sui shan=shan shao=siu shen=sum,shum
		sheng=sing,shing shi=sai,shek shu=shuk,shue song=sung su=so sun=suen tan=tam tang=tong tian=tin ting=ting wang=wong,ong wei=wai
		wen=man wu=ng,goh,mo xi=hei xia=ha xian=sin,yin xiang=cheung,heung xiao=siu xie=tse xin=yan,sun xing=hing xiong=hung xiu=sau
		xu=hui,tsui xue=hok,suet yan=yin,yim yang=yeung,yeo yao=yiu ye=yip,ip yi=yee,yat yin=wan,yan ying=ying yong=wing,yung you=yau
		yu=yuk,yue,yu yuan=yuen yun=wan ze=chak zeng=tsang zhang=cheung,teo zhao=chiu zhen=chun,chan zheng=cheng,ching zhi=chi
		zhong=chung zhou=chow,chau zhu=chu zi=tsz`

	// These cover the Revised Romanisation, McCune-Reischauer, the North's own system and the habits of passports.
	koreanOnsets = `= G=g,k,kk N=n D=d,t,tt,th R=r,l,rh M=m B=b,p,pp,ph S=s,sh,ss J=j,ch,jj H=h`
	koreanVowels = `A=a,ah AE=ae,ai YA=ya EO=eo,o,u E=e,ae YEO=yeo,yo,yu,you YE=ye,ae O=o,oh WA=wa OE=oe,oi YO=yo U=u,oo WEO=wo,weo
		WI=wi YU=yu,yoo,you EU=eu,u EUI=ui,eui,i,ee I=i,ee`
	koreanCodas = `= G=g,k,ck N=n L=l M=m B=b,p NG=ng`
	koreanWhole = `I=yi BAG=park U=woo UN=woon UG=wook AN=ahn NO=roh,noh SEO=suh HEO=huh,hur BAEG=paik GANG=khang IM=yim`
)

var syllabaries = sync.OnceValue(func() []syllabary {
	pinyin, wadeGiles, southern := syllabary{}, syllabary{}, syllabary{}
	for r := '一'; r <= '龥'; r++ {
		if s := readSyllable(r); s != "" {
			pinyin.add(s, s)
		}
	}
	for _, s := range combine(spellings(wadeGilesOnsets), spellings(wadeGilesRimes)) {
		if pinyin[s.sound] != nil {
			wadeGiles.add(s.as, s.sound)
		}
	}
	for _, s := range spellings(wadeGilesWhole) {
		wadeGiles.add(s.as, s.sound)
	}
	for _, s := range spellings(southernChinese) {
		southern.add(s.as, s.sound)
	}
	korean := syllabary{}
	for _, s := range append(combine(combine(spellings(koreanOnsets), spellings(koreanVowels)), spellings(koreanCodas)), spellings(koreanWhole)...) {
		korean.add(s.as, southKorean(s.sound))
	}
	return []syllabary{pinyin, wadeGiles, southern, korean}
})

func combine(heads, tails []spelled) (all []spelled) {
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, spelled{head.sound + tail.sound, head.as + tail.as})
		}
	}
	return all
}

// plainOnsets merges the Korean consonants that most romanisations do not tell apart.
var plainOnsets = strings.NewReplacer("K", "G", "T", "D", "P", "B", "C", "J", "YI", "EUI")

// readSyllable gives the syllable of a Chinese character or a Hangul block.
func readSyllable(r rune) string {
	text := strings.Map(letterOrDigit, unidecode.Unidecode(string(r)))
	if isHangul(r) {
		return southKorean(squeeze(plainOnsets.Replace(strings.ToUpper(text)), false))
	}
	return text
}

// southKorean drops or changes a first r, as the South does: Ri is Yi there, and Ro is No.
func southKorean(syllable string) string {
	switch rest, found := strings.CutPrefix(syllable, "R"); {
	case !found:
		return syllable
	case strings.HasPrefix(rest, "I"), strings.HasPrefix(rest, "Y"):
		return rest
	default:
		return "N" + rest
	}
}
