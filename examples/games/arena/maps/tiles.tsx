<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="tiles" tilewidth="16" tileheight="16" tilecount="96" columns="16">
 <image source="tiles.png" width="256" height="96"/>
 <tile id="36" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="36" duration="600"/>
   <frame tileid="52" duration="600"/>
  </animation>
 </tile>
 <tile id="37" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="37" duration="600"/>
   <frame tileid="53" duration="600"/>
  </animation>
 </tile>
 <tile id="38" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="38" duration="600"/>
   <frame tileid="54" duration="600"/>
  </animation>
 </tile>
 <tile id="39" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="39" duration="600"/>
   <frame tileid="55" duration="600"/>
  </animation>
 </tile>
 <tile id="40" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="40" duration="600"/>
   <frame tileid="56" duration="600"/>
  </animation>
 </tile>
 <tile id="41" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="41" duration="600"/>
   <frame tileid="57" duration="600"/>
  </animation>
 </tile>
 <tile id="42" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="42" duration="600"/>
   <frame tileid="58" duration="600"/>
  </animation>
 </tile>
 <tile id="43" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="43" duration="600"/>
   <frame tileid="59" duration="600"/>
  </animation>
 </tile>
 <tile id="44" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="44" duration="600"/>
   <frame tileid="60" duration="600"/>
  </animation>
 </tile>
 <tile id="45" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="45" duration="600"/>
   <frame tileid="61" duration="600"/>
  </animation>
 </tile>
 <tile id="46" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="46" duration="600"/>
   <frame tileid="62" duration="600"/>
  </animation>
 </tile>
 <tile id="47" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="47" duration="600"/>
   <frame tileid="63" duration="600"/>
  </animation>
 </tile>
 <tile id="48" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="48" duration="600"/>
   <frame tileid="64" duration="600"/>
  </animation>
 </tile>
 <tile id="49" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="49" duration="600"/>
   <frame tileid="65" duration="600"/>
  </animation>
 </tile>
 <tile id="50" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="50" duration="600"/>
   <frame tileid="66" duration="600"/>
  </animation>
 </tile>
 <tile id="51" type="water">
  <properties>
   <property name="collides" type="bool" value="true"/>
   <property name="opaque" type="bool" value="false"/>
  </properties>
  <animation>
   <frame tileid="51" duration="600"/>
   <frame tileid="67" duration="600"/>
  </animation>
 </tile>
 <tile id="68" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="69" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="70" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="71" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="72" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="73" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="74" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="75" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="76" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="77" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="78" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="79" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="80" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="81" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="82" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="83" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="88" type="bush">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="89" type="bush">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="90" type="pillar">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
</tileset>
