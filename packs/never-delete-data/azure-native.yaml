rules:
  # A module may carry an API version, as in `sql/v20211101`. Version 2 has `cache`, `documentdb` and the zones of `network`.
  - resource:
      - "azure-native:cache*:Database"
      - "azure-native:cache*:Redis"
      - "azure-native:cache*:RedisEnterprise"
      - "azure-native:cosmosdb*:*CassandraKeyspace"
      - "azure-native:cosmosdb*:*CassandraTable"
      - "azure-native:cosmosdb*:*GremlinDatabase"
      - "azure-native:cosmosdb*:*GremlinGraph"
      - "azure-native:cosmosdb*:*MongoDBCollection"
      - "azure-native:cosmosdb*:*MongoDBDatabase"
      - "azure-native:cosmosdb*:*SqlContainer"
      - "azure-native:cosmosdb*:*SqlDatabase"
      - "azure-native:cosmosdb*:CassandraCluster"
      - "azure-native:cosmosdb*:DatabaseAccount"
      - "azure-native:cosmosdb*:MongoCluster"
      - "azure-native:cosmosdb*:TableResourceTable"
      - "azure-native:dbfor*:Database"
      - "azure-native:dbfor*:Server"
      - "azure-native:dbfor*:SingleServer"
      - "azure-native:dbfor*:SingleServerDatabase"
      - "azure-native:dbforpostgresql*:ServerGroupCluster"
      - "azure-native:documentdb*:*CassandraKeyspace"
      - "azure-native:documentdb*:*CassandraTable"
      - "azure-native:documentdb*:*GremlinDatabase"
      - "azure-native:documentdb*:*GremlinGraph"
      - "azure-native:documentdb*:*MongoDBCollection"
      - "azure-native:documentdb*:*MongoDBDatabase"
      - "azure-native:documentdb*:*SqlContainer"
      - "azure-native:documentdb*:*SqlDatabase"
      - "azure-native:documentdb*:CassandraCluster"
      - "azure-native:documentdb*:DatabaseAccount"
      - "azure-native:documentdb*:MongoCluster"
      - "azure-native:documentdb*:TableResourceTable"
      - "azure-native:kusto*:Cluster"
      - "azure-native:kusto*:ReadWriteDatabase"
      - "azure-native:mongocluster*:MongoCluster"
      - "azure-native:redis*:Redis"
      - "azure-native:redisenterprise*:Database"
      - "azure-native:redisenterprise*:RedisEnterprise"
      - "azure-native:search*:Service"
      - "azure-native:sql*:Database"
      - "azure-native:sql*:ManagedDatabase"
      - "azure-native:sql*:ManagedInstance"
      - "azure-native:sql*:Server"
      - "azure-native:synapse*:SqlPool"
      - "azure-native:synapse*:Workspace"
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource:
      - "azure-native:compute*:Disk"
      - "azure-native:elasticsan*:ElasticSan"
      - "azure-native:elasticsan*:Volume"
      - "azure-native:elasticsan*:VolumeGroup"
      - "azure-native:netapp*:Account"
      - "azure-native:netapp*:CapacityPool"
      - "azure-native:netapp*:CapacityPoolVolume"
      - "azure-native:storage*:FileShare"
    then: deny
    because: It is a disk or file system, and its files are deleted with it.

  - resource:
      - "azure-native:apimanagement*:ApiManagementService"
      - "azure-native:appconfiguration*:ConfigurationStore"
      - "azure-native:cognitiveservices*:Account"
      - "azure-native:machinelearningservices*:Workspace"
      - "azure-native:storage*:BlobContainer"
      - "azure-native:storage*:StorageAccount"
      - "azure-native:storage*:Table"
    then: deny
    because: What it stores is deleted with it.

  - resource:
      - "azure-native:compute*:Snapshot"
      - "azure-native:dataprotection*:BackupInstance"
      - "azure-native:dataprotection*:BackupVault"
      - "azure-native:netapp*:BackupVault"
      - "azure-native:recoveryservices*:ProtectedItem"
      - "azure-native:recoveryservices*:Vault"
    then: deny
    because: It is or holds a backup, which cannot be taken again.

  - resource:
      - "azure-native:eventhub*:Cluster"
      - "azure-native:eventhub*:EventHub"
      - "azure-native:eventhub*:Namespace"
      - "azure-native:servicebus*:Namespace"
      - "azure-native:servicebus*:Queue"
      - "azure-native:servicebus*:Subscription"
      - "azure-native:servicebus*:Topic"
      - "azure-native:storage*:Queue"
    then: deny
    because: Its messages are deleted with it.

  - resource:
      - "azure-native:applicationinsights*:Component"
      - "azure-native:operationalinsights*:Workspace"
    then: deny
    because: Its logs or metrics are deleted with it.

  - resource: "azure-native:containerregistry*:Registry"
    then: deny
    because: What was pushed to it is deleted with it.

  - resource:
      - "azure-native:dns*:Zone"
      - "azure-native:network*:PrivateZone"
      - "azure-native:network*:Zone"
      - "azure-native:privatedns*:PrivateZone"
    then: deny
    because: Its records are deleted with it, and a new zone may get other name servers.

  - resource:
      - "azure-native:keyvault*:Key"
      - "azure-native:keyvault*:ManagedHsm"
      - "azure-native:keyvault*:Secret"
      - "azure-native:keyvault*:Vault"
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.

  - resource:
      - "azure-native:containerservice*:ManagedCluster"
      - "azure-native:databricks*:Workspace"
      - "azure-native:resources*:ResourceGroup"
    then: deny
    because: All that is in it goes with it, also what no plan shows.
