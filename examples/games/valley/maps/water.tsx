<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="water" tilewidth="16" tileheight="16" tilecount="192" columns="12">
 <image source="water.png" width="192" height="256"/>
 <tile id="0" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="0" duration="320"/>
   <frame tileid="48" duration="320"/>
   <frame tileid="96" duration="320"/>
   <frame tileid="144" duration="320"/>
  </animation>
 </tile>
 <tile id="1" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="1" duration="320"/>
   <frame tileid="49" duration="320"/>
   <frame tileid="97" duration="320"/>
   <frame tileid="145" duration="320"/>
  </animation>
 </tile>
 <tile id="2" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="2" duration="320"/>
   <frame tileid="50" duration="320"/>
   <frame tileid="98" duration="320"/>
   <frame tileid="146" duration="320"/>
  </animation>
 </tile>
 <tile id="3" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="3" duration="320"/>
   <frame tileid="51" duration="320"/>
   <frame tileid="99" duration="320"/>
   <frame tileid="147" duration="320"/>
  </animation>
 </tile>
 <tile id="4" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="4" duration="320"/>
   <frame tileid="52" duration="320"/>
   <frame tileid="100" duration="320"/>
   <frame tileid="148" duration="320"/>
  </animation>
 </tile>
 <tile id="5" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="5" duration="320"/>
   <frame tileid="53" duration="320"/>
   <frame tileid="101" duration="320"/>
   <frame tileid="149" duration="320"/>
  </animation>
 </tile>
 <tile id="6" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="6" duration="320"/>
   <frame tileid="54" duration="320"/>
   <frame tileid="102" duration="320"/>
   <frame tileid="150" duration="320"/>
  </animation>
 </tile>
 <tile id="7" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="7" duration="320"/>
   <frame tileid="55" duration="320"/>
   <frame tileid="103" duration="320"/>
   <frame tileid="151" duration="320"/>
  </animation>
 </tile>
 <tile id="8" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="8" duration="320"/>
   <frame tileid="56" duration="320"/>
   <frame tileid="104" duration="320"/>
   <frame tileid="152" duration="320"/>
  </animation>
 </tile>
 <tile id="9" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="9" duration="320"/>
   <frame tileid="57" duration="320"/>
   <frame tileid="105" duration="320"/>
   <frame tileid="153" duration="320"/>
  </animation>
 </tile>
 <tile id="10" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="10" duration="320"/>
   <frame tileid="58" duration="320"/>
   <frame tileid="106" duration="320"/>
   <frame tileid="154" duration="320"/>
  </animation>
 </tile>
 <tile id="11" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="11" duration="320"/>
   <frame tileid="59" duration="320"/>
   <frame tileid="107" duration="320"/>
   <frame tileid="155" duration="320"/>
  </animation>
 </tile>
 <tile id="12" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="12" duration="320"/>
   <frame tileid="60" duration="320"/>
   <frame tileid="108" duration="320"/>
   <frame tileid="156" duration="320"/>
  </animation>
 </tile>
 <tile id="13" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="13" duration="320"/>
   <frame tileid="61" duration="320"/>
   <frame tileid="109" duration="320"/>
   <frame tileid="157" duration="320"/>
  </animation>
 </tile>
 <tile id="14" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="14" duration="320"/>
   <frame tileid="62" duration="320"/>
   <frame tileid="110" duration="320"/>
   <frame tileid="158" duration="320"/>
  </animation>
 </tile>
 <tile id="15" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="15" duration="320"/>
   <frame tileid="63" duration="320"/>
   <frame tileid="111" duration="320"/>
   <frame tileid="159" duration="320"/>
  </animation>
 </tile>
 <tile id="16" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="16" duration="320"/>
   <frame tileid="64" duration="320"/>
   <frame tileid="112" duration="320"/>
   <frame tileid="160" duration="320"/>
  </animation>
 </tile>
 <tile id="17" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="17" duration="320"/>
   <frame tileid="65" duration="320"/>
   <frame tileid="113" duration="320"/>
   <frame tileid="161" duration="320"/>
  </animation>
 </tile>
 <tile id="18" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="18" duration="320"/>
   <frame tileid="66" duration="320"/>
   <frame tileid="114" duration="320"/>
   <frame tileid="162" duration="320"/>
  </animation>
 </tile>
 <tile id="19" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="19" duration="320"/>
   <frame tileid="67" duration="320"/>
   <frame tileid="115" duration="320"/>
   <frame tileid="163" duration="320"/>
  </animation>
 </tile>
 <tile id="20" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="20" duration="320"/>
   <frame tileid="68" duration="320"/>
   <frame tileid="116" duration="320"/>
   <frame tileid="164" duration="320"/>
  </animation>
 </tile>
 <tile id="21" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="21" duration="320"/>
   <frame tileid="69" duration="320"/>
   <frame tileid="117" duration="320"/>
   <frame tileid="165" duration="320"/>
  </animation>
 </tile>
 <tile id="22" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="22" duration="320"/>
   <frame tileid="70" duration="320"/>
   <frame tileid="118" duration="320"/>
   <frame tileid="166" duration="320"/>
  </animation>
 </tile>
 <tile id="23" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="23" duration="320"/>
   <frame tileid="71" duration="320"/>
   <frame tileid="119" duration="320"/>
   <frame tileid="167" duration="320"/>
  </animation>
 </tile>
 <tile id="24" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="24" duration="320"/>
   <frame tileid="72" duration="320"/>
   <frame tileid="120" duration="320"/>
   <frame tileid="168" duration="320"/>
  </animation>
 </tile>
 <tile id="25" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="25" duration="320"/>
   <frame tileid="73" duration="320"/>
   <frame tileid="121" duration="320"/>
   <frame tileid="169" duration="320"/>
  </animation>
 </tile>
 <tile id="26" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="26" duration="320"/>
   <frame tileid="74" duration="320"/>
   <frame tileid="122" duration="320"/>
   <frame tileid="170" duration="320"/>
  </animation>
 </tile>
 <tile id="27" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="27" duration="320"/>
   <frame tileid="75" duration="320"/>
   <frame tileid="123" duration="320"/>
   <frame tileid="171" duration="320"/>
  </animation>
 </tile>
 <tile id="28" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="28" duration="320"/>
   <frame tileid="76" duration="320"/>
   <frame tileid="124" duration="320"/>
   <frame tileid="172" duration="320"/>
  </animation>
 </tile>
 <tile id="29" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="29" duration="320"/>
   <frame tileid="77" duration="320"/>
   <frame tileid="125" duration="320"/>
   <frame tileid="173" duration="320"/>
  </animation>
 </tile>
 <tile id="30" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="30" duration="320"/>
   <frame tileid="78" duration="320"/>
   <frame tileid="126" duration="320"/>
   <frame tileid="174" duration="320"/>
  </animation>
 </tile>
 <tile id="31" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="31" duration="320"/>
   <frame tileid="79" duration="320"/>
   <frame tileid="127" duration="320"/>
   <frame tileid="175" duration="320"/>
  </animation>
 </tile>
 <tile id="32" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="32" duration="320"/>
   <frame tileid="80" duration="320"/>
   <frame tileid="128" duration="320"/>
   <frame tileid="176" duration="320"/>
  </animation>
 </tile>
 <tile id="33" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="33" duration="320"/>
   <frame tileid="81" duration="320"/>
   <frame tileid="129" duration="320"/>
   <frame tileid="177" duration="320"/>
  </animation>
 </tile>
 <tile id="34" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="34" duration="320"/>
   <frame tileid="82" duration="320"/>
   <frame tileid="130" duration="320"/>
   <frame tileid="178" duration="320"/>
  </animation>
 </tile>
 <tile id="35" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="35" duration="320"/>
   <frame tileid="83" duration="320"/>
   <frame tileid="131" duration="320"/>
   <frame tileid="179" duration="320"/>
  </animation>
 </tile>
 <tile id="36" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="36" duration="320"/>
   <frame tileid="84" duration="320"/>
   <frame tileid="132" duration="320"/>
   <frame tileid="180" duration="320"/>
  </animation>
 </tile>
 <tile id="37" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="37" duration="320"/>
   <frame tileid="85" duration="320"/>
   <frame tileid="133" duration="320"/>
   <frame tileid="181" duration="320"/>
  </animation>
 </tile>
 <tile id="38" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="38" duration="320"/>
   <frame tileid="86" duration="320"/>
   <frame tileid="134" duration="320"/>
   <frame tileid="182" duration="320"/>
  </animation>
 </tile>
 <tile id="39" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="39" duration="320"/>
   <frame tileid="87" duration="320"/>
   <frame tileid="135" duration="320"/>
   <frame tileid="183" duration="320"/>
  </animation>
 </tile>
 <tile id="40" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="40" duration="320"/>
   <frame tileid="88" duration="320"/>
   <frame tileid="136" duration="320"/>
   <frame tileid="184" duration="320"/>
  </animation>
 </tile>
 <tile id="41" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="41" duration="320"/>
   <frame tileid="89" duration="320"/>
   <frame tileid="137" duration="320"/>
   <frame tileid="185" duration="320"/>
  </animation>
 </tile>
 <tile id="42" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="42" duration="320"/>
   <frame tileid="90" duration="320"/>
   <frame tileid="138" duration="320"/>
   <frame tileid="186" duration="320"/>
  </animation>
 </tile>
 <tile id="43" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="43" duration="320"/>
   <frame tileid="91" duration="320"/>
   <frame tileid="139" duration="320"/>
   <frame tileid="187" duration="320"/>
  </animation>
 </tile>
 <tile id="44" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="44" duration="320"/>
   <frame tileid="92" duration="320"/>
   <frame tileid="140" duration="320"/>
   <frame tileid="188" duration="320"/>
  </animation>
 </tile>
 <tile id="45" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="45" duration="320"/>
   <frame tileid="93" duration="320"/>
   <frame tileid="141" duration="320"/>
   <frame tileid="189" duration="320"/>
  </animation>
 </tile>
 <tile id="46" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="46" duration="320"/>
   <frame tileid="94" duration="320"/>
   <frame tileid="142" duration="320"/>
   <frame tileid="190" duration="320"/>
  </animation>
 </tile>
 <wangsets>
  <wangset name="Water" type="mixed" tile="0">
   <wangcolor name="Water" color="#52a7da" tile="0" probability="1"/>
   <wangtile tileid="0" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="1" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="2" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="3" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="4" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="5" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="6" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="7" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="8" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="9" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="10" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="11" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="12" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="13" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="14" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="15" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="16" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="17" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="18" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="19" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="20" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="21" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="22" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="23" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="24" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="25" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="26" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="27" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="28" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="29" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="30" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="31" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="32" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="33" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="34" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="35" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="36" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="37" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="38" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="39" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="40" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="41" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="42" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="43" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="44" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="45" wangid="1,0,0,0,0,0,0,0"/>
  </wangset>
 </wangsets>
</tileset>
