package names

import "strings"

// role is what a word does in a name.
type role uint8

const (
	proper     role = iota
	commonName      // a name that millions bear
	trade           // a word of business or government
	number
	initial
	// The roles from here on do not identify anyone.
	filler
	legalForm
	particle
	title
)

func (r role) identifies() bool { return r < filler }

// sense is what the lexicon knows of a word or phrase. Those with one meaning stand for each other.
type sense struct {
	role    role
	meaning string
}

// In these tables a space ends a group, and = joins the words of one meaning. Phrases are written without spaces.
//
//nolint:misspell // the words are in many languages
const (
	legalForms = `
		ltd=limited=ltda=limitada=ltee llc=limitedliabilitycompany=ooo=tov=too=sia=uab=ood=eood=doo=wll=spzoo=sro=kft
		llc=обществосограниченнойответственностью=obshchestvosogranichennoyotvetstvennostyu=товариствозобмеженоювідповідальністю
		llc=gmbh=mbh=gesellschaftmitbeschränkterhaftung=sarl=sociétéàresponsabilitélimitée=srl=societateacurăspunderelimitată
		llc=sociedadderesponsabilidadlimitada=sderl=sl=sociedadlimitada=bv=beslotenvennootschap=bvba=sprl=aps=eurl
		llc=sabiedrībaarierobežotuatbildību=spółkazograniczonąodpowiedzialnością=limitedşirketi=ltdşti
		jsc=jointstockcompany=ao=oao=zao=pao=ojsc=cjsc=pjsc=openjointstockcompany=closedjointstockcompany=publicjointstockcompany
		jsc=акционерноеобщество=открытоеакционерноеобщество=закрытоеакционерноеобщество=публичноеакционерноеобщество
		jsc=aktsionernoeobshchestvo=ag=aktiengesellschaft=sa=sociedadanónima=sociétéanonyme=spa=societàperazioni=sas=sal=saa=sac
		jsc=nv=naamlozevennootschap=ab=aktiebolag=as=asa=oy=oyj=anonimşirketi=kk=kabushikikaisha=se
		plc=publiclimitedcompany inc=incorporated=corp=corporation=corporación co=company=cia=compañía=cie=compagnie
		lp=limitedpartnership=kg=kommanditgesellschaft=sencs=scs llp=limitedliabilitypartnership ohg decv ev ano
		pte=pvt=pty=private sdn bhd=berhad ltd=有限公司=有限责任公司 jsc=股份有限公司=주식회사 co=شركة fze=fzco=fzc=fz=dmcc`
	fillers   = `group=grupo=groupe=gruppe=gruppa holding=holdings mv=vessel`
	particles = `al=el=ul=ur=ud=ad=ar=az=ash=ال bin=ben=ibn=bint=binti=binte=ould=بن=ابن=بنت=ولد the of and=und=et for in de del la las los le les
		da das do dos di du van von der den ter oglu=ogly=kyzy`
	titles = `mr=mister mrs ms miss dr=doctor prof=professor sir dame lord lady herr frau mme=madame senor senora hon rev
		president minister senator gen col=colonel capt=captain lt=lieutenant maj=major brig=brigadier admiral
		sheikh=shaikh=shaykh=sheik=شيخ haji=hajji=hajj=haj=حاجي mullah=mulla=ملا maulana=maulavi=mawlawi=مولوي ayatollah jr=junior sr=senior esq phd`
	trades = `
		international=intl=internacional=internationale national=natl=nacional=nationale bank=banco=banque=banca banking
		trading=trdg trade industries=industry=ind industrial services=service=svcs=servicios manufacturing=mfg
		technology=technologies=tech investment=investments=inversiones management=mgmt development=dev=desarrollo
		organization=organisation=org association=assn=assoc department=dept centre=center=ctr=centro brothers=bros sons
		engineering=eng enterprise=enterprises=empresa institute=inst=instituto university=univ government=govt
		foundation=fundacion=fondation construction=constructora commercial=comercial commerce finance=financial
		us=usa=unitedstates=unitedstatesofamerica uk=unitedkingdom uae=unitedarabemirates saint=st import=imports export=exports
		general global world united union central federal state republic ministry agency council committee bureau office
		shipping marine maritime airlines=airways air aviation transport=transportation logistics cargo freight lines travel tours
		energy oil gas petroleum petrochemical power electric electronics steel metal metals mining cement chemical chemicals
		capital fund trust credit exchange insurance securities partners ventures assets equity properties estate realty
		supply=supplies solutions systems software digital data media network consulting consultants research design studio
		products equipment machinery motor=motors automotive pharmaceutical=pharmaceuticals telecom=telecommunications communications aerospace aircraft airline
		railway=railways shipyard shipbuilding refinery refining gold textile=textiles beverages retail entertainment healthcare defense=defence
		electrical instruments laboratories=labs financing leasing payments stores worldwide overseas concern auto parts foods food farm farms medical health pharma hotel restaurant cafe
		shop store market business security resources materials building factory works plant club society army front
		north south east west new star golden royal grand green blue city pacific atlantic ocean sea`
	commonNames = `
		muhammad=mohammed=mohammad=mohamed=mohamad=muhammed=mohd=muhd=md=mehmet=magomed=محمد ahmad=ahmed=ahmet=احمد ali=علي hassan=hasan=حسن
		hussein=husayn=hossein=hussain=husain=huseyin=حسين abdul=abdel=abdal=abdol=abdur=abd=عبد abdullah=abdallah=عبدالله abu=abou=ابو ibrahim=ebrahim
		yusuf=youssef=yousef umar=omar uthman=osman=othman=usman sulayman=suleiman=soleiman said=saeed=saeid=سعيد sayyid=seyed=sayed=syed=seyyed=سيد mahmud=mahmoud=mahmood=محمود khan singh kumar
		william=bill=billy=will=willy robert=bob=bobby=rob richard=dick=rick=rich james=jim=jimmy john=jack=johnny
		joseph=joe=joey michael=mike=mick thomas=tom=tommy charles=charlie=chuck anthony=tony edward=ed=eddie theodore=ted=teddy=theo
		andrew=andy=drew daniel=dan=danny david=dave stephen=steven=steve nicholas=nick christopher=chris matthew=matt
		henry=harry=hank lawrence=larry peter=pete samuel=sam timothy=tim donald=don ronald=ron kenneth=ken gregory=greg paul mark george
		elizabeth=liz=beth=betty margaret=maggie=peggy katherine=catherine=kate=kathy=katie jennifer=jenny susan=sue rebecca=becky
		alexander=aleksandr=alexandr=oleksandr=sasha=alex dmitry=dmitri=dmytro=dima mikhail=mykhailo=misha vladimir=volodymyr=vova
		sergey=sergei=serhiy=serhii nikolai=nikolay=mykola=kolya yevgeny=evgeny=evgenii=eugene=zhenya igor=ihor oleg=oleh ivan
		jose=pepe francisco=paco=pancho juan luis carlos antonio manuel jesus jorge miguel pedro maria ana anna
		garcia rodriguez gonzalez lopez martinez hernandez perez sanchez gomez fernandez silva santos smith jones brown
		lee=li=ri=yi=rhee park=pak choi=choe kim wang zhang chen liu nguyen`
)

// longestPhrase is in tokens.
const longestPhrase = 8

var lexicon = func() map[string]sense {
	all := map[string]sense{}
	for role, table := range map[role]string{
		legalForm: legalForms, filler: fillers, particle: particles, title: titles, trade: trades, number: numbers(), commonName: commonNames,
	} {
		for group := range strings.FieldsSeq(table) {
			meaning, _, _ := strings.Cut(group, "=")
			for text := range strings.SplitSeq(group, "=") {
				all[strings.ReplaceAll(romanize(text), " ", "")] = sense{role, meaning}
			}
		}
	}
	return all
}()
