"""How each benchmark scores free substitutes, by the format of its dataset."""

from . import benchls, cefr_lp, prolex, semeval, swords, tsar

SCHEMES = {
    "release": cefr_lp.SCHEME,
    "lexsub": semeval.SCHEME,
    "swords": swords.SCHEME,
    "tsar": tsar.SCHEME,
    "benchls": benchls.SCHEME,
    "prolex": prolex.SCHEME,
}
