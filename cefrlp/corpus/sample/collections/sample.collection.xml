<col:collection xmlns:col="http://cnx.rice.edu/collxml" xmlns:md="http://cnx.rice.edu/mdml" xml:lang="en">
  <col:metadata>
    <md:title>Rivers, Markets and Minds</md:title>
    <md:publisher>The cefrlp project (a sample, written by a language model)</md:publisher>
    <md:license url="https://creativecommons.org/licenses/by/4.0/">Creative Commons Attribution License</md:license>
  </col:metadata>
  <col:content>
    <col:module document="m1"/>
    <col:module document="m2"/>
    <col:module document="m3"/>
    <col:module document="m4"/>
    <col:module document="m5"/>
    <col:module document="m6"/>
    <col:module document="m7"/>
  </col:content>
</col:collection>
