<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="paths" tilewidth="16" tileheight="16" tilecount="144" columns="12">
 <image source="paths.png" width="192" height="192"/>
 <tile id="0" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="1" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="2" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="3" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="4" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="5" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="6" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="7" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="8" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="9" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="10" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="11" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="12" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="13" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="14" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="15" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="16" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="17" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="18" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="19" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="20" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="21" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="22" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="23" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="24" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="25" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="26" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="27" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="28" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="29" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="30" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="31" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="32" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="33" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="34" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="35" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="36" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="37" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="38" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="39" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="40" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="41" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="42" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="43" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="44" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="45" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="46" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="48" type="soil"/>
 <tile id="49" type="soil"/>
 <tile id="50" type="soil"/>
 <tile id="51" type="soil"/>
 <tile id="52" type="soil"/>
 <tile id="53" type="soil"/>
 <tile id="54" type="soil"/>
 <tile id="55" type="soil"/>
 <tile id="56" type="soil"/>
 <tile id="57" type="soil"/>
 <tile id="58" type="soil"/>
 <tile id="59" type="soil"/>
 <tile id="60" type="soil"/>
 <tile id="61" type="soil"/>
 <tile id="62" type="soil"/>
 <tile id="63" type="soil"/>
 <tile id="64" type="soil"/>
 <tile id="65" type="soil"/>
 <tile id="66" type="soil"/>
 <tile id="67" type="soil"/>
 <tile id="68" type="soil"/>
 <tile id="69" type="soil"/>
 <tile id="70" type="soil"/>
 <tile id="71" type="soil"/>
 <tile id="72" type="soil"/>
 <tile id="73" type="soil"/>
 <tile id="74" type="soil"/>
 <tile id="75" type="soil"/>
 <tile id="76" type="soil"/>
 <tile id="77" type="soil"/>
 <tile id="78" type="soil"/>
 <tile id="79" type="soil"/>
 <tile id="80" type="soil"/>
 <tile id="81" type="soil"/>
 <tile id="82" type="soil"/>
 <tile id="83" type="soil"/>
 <tile id="84" type="soil"/>
 <tile id="85" type="soil"/>
 <tile id="86" type="soil"/>
 <tile id="87" type="soil"/>
 <tile id="88" type="soil"/>
 <tile id="89" type="soil"/>
 <tile id="90" type="soil"/>
 <tile id="91" type="soil"/>
 <tile id="92" type="soil"/>
 <tile id="93" type="soil"/>
 <tile id="94" type="soil"/>
 <tile id="96" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="97" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="98" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="99" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="100" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="101" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="102" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="103" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="104" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="105" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="106" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="107" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="108" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="109" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="110" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="111" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="112" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="113" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="114" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="115" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="116" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="117" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="118" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="119" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="120" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="121" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="122" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="123" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="124" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="125" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="126" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="127" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="128" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="129" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="130" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="131" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="132" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="133" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="134" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="135" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="136" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="137" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="138" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="139" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="140" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="141" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="142" type="road">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <wangsets>
  <wangset name="Road" type="mixed" tile="0">
   <wangcolor name="Road" color="#dfc084" tile="0" probability="1"/>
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
  <wangset name="Soil" type="mixed" tile="48">
   <wangcolor name="Soil" color="#b98d55" tile="48" probability="1"/>
   <wangtile tileid="48" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="49" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="50" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="51" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="52" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="53" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="54" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="55" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="56" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="57" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="58" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="59" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="60" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="61" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="62" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="63" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="64" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="65" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="66" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="67" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="68" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="69" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="70" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="71" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="72" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="73" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="74" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="75" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="76" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="77" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="78" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="79" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="80" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="81" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="82" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="83" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="84" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="85" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="86" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="87" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="88" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="89" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="90" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="91" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="92" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="93" wangid="1,0,0,0,0,0,0,0"/>
  </wangset>
  <wangset name="Cobbles" type="mixed" tile="96">
   <wangcolor name="Cobbles" color="#c6bfb2" tile="96" probability="1"/>
   <wangtile tileid="96" wangid="1,1,1,1,1,1,1,1"/>
   <wangtile tileid="97" wangid="1,0,1,1,1,1,1,1"/>
   <wangtile tileid="98" wangid="1,1,1,0,1,1,1,1"/>
   <wangtile tileid="99" wangid="1,0,1,0,1,1,1,1"/>
   <wangtile tileid="100" wangid="1,0,0,0,1,1,1,1"/>
   <wangtile tileid="101" wangid="1,1,1,1,1,0,1,1"/>
   <wangtile tileid="102" wangid="1,0,1,1,1,0,1,1"/>
   <wangtile tileid="103" wangid="1,1,1,0,1,0,1,1"/>
   <wangtile tileid="104" wangid="1,0,1,0,1,0,1,1"/>
   <wangtile tileid="105" wangid="1,0,0,0,1,0,1,1"/>
   <wangtile tileid="106" wangid="1,1,1,0,0,0,1,1"/>
   <wangtile tileid="107" wangid="1,0,1,0,0,0,1,1"/>
   <wangtile tileid="108" wangid="1,0,0,0,0,0,1,1"/>
   <wangtile tileid="109" wangid="1,1,1,1,1,1,1,0"/>
   <wangtile tileid="110" wangid="1,0,1,1,1,1,1,0"/>
   <wangtile tileid="111" wangid="0,0,1,1,1,1,1,0"/>
   <wangtile tileid="112" wangid="1,1,1,0,1,1,1,0"/>
   <wangtile tileid="113" wangid="1,0,1,0,1,1,1,0"/>
   <wangtile tileid="114" wangid="0,0,1,0,1,1,1,0"/>
   <wangtile tileid="115" wangid="1,0,0,0,1,1,1,0"/>
   <wangtile tileid="116" wangid="0,0,0,0,1,1,1,0"/>
   <wangtile tileid="117" wangid="1,1,1,1,1,0,1,0"/>
   <wangtile tileid="118" wangid="1,0,1,1,1,0,1,0"/>
   <wangtile tileid="119" wangid="0,0,1,1,1,0,1,0"/>
   <wangtile tileid="120" wangid="1,1,1,0,1,0,1,0"/>
   <wangtile tileid="121" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="122" wangid="0,0,1,0,1,0,1,0"/>
   <wangtile tileid="123" wangid="1,0,0,0,1,0,1,0"/>
   <wangtile tileid="124" wangid="0,0,0,0,1,0,1,0"/>
   <wangtile tileid="125" wangid="1,1,1,0,0,0,1,0"/>
   <wangtile tileid="126" wangid="1,0,1,0,0,0,1,0"/>
   <wangtile tileid="127" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="128" wangid="1,0,0,0,0,0,1,0"/>
   <wangtile tileid="129" wangid="0,0,0,0,0,0,1,0"/>
   <wangtile tileid="130" wangid="1,1,1,1,1,0,0,0"/>
   <wangtile tileid="131" wangid="1,0,1,1,1,0,0,0"/>
   <wangtile tileid="132" wangid="0,0,1,1,1,0,0,0"/>
   <wangtile tileid="133" wangid="1,1,1,0,1,0,0,0"/>
   <wangtile tileid="134" wangid="1,0,1,0,1,0,0,0"/>
   <wangtile tileid="135" wangid="0,0,1,0,1,0,0,0"/>
   <wangtile tileid="136" wangid="1,0,0,0,1,0,0,0"/>
   <wangtile tileid="137" wangid="0,0,0,0,1,0,0,0"/>
   <wangtile tileid="138" wangid="1,1,1,0,0,0,0,0"/>
   <wangtile tileid="139" wangid="1,0,1,0,0,0,0,0"/>
   <wangtile tileid="140" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="141" wangid="1,0,0,0,0,0,0,0"/>
  </wangset>
 </wangsets>
</tileset>
